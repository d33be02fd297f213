"""Spell the small part of LaTeX that explanations use in Unicode, for a terminal."""

import re

_COMMANDS = {
    "alpha": "α",
    "beta": "β",
    "sigma": "σ",
    "nu": "ν",
    "kappa": "κ",
    "pi": "π",
    "Delta": "Δ",
    "ell": "ℓ",
    "sum": "Σ",
    "top": "T",
    "times": "×",
    "pm": "±",
    "le": "≤",
    "ge": "≥",
    "infty": "∞",
    "lVert": "‖",
    "rVert": "‖",
    "lfloor": "⌊",
    "rfloor": "⌋",
    "lceil": "⌈",
    "rceil": "⌉",
    "ln": "ln",
    "max": "max",
    "min": "min",
    "left": "",
    "right": "",
    "textstyle": "",
    "mathrm": "",
    ",": " ",
}
_ACCENTS = {"hat": "\u0302", "bar": "\u0304"}
_SCRIPTS = {
    "_": dict(zip("0123456789+-()ijklpt", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ᵢⱼₖₗₚₜ", strict=True)),
    "^": dict(zip("0123456789-T*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ*", strict=True)),
}
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.")


def plain(latex: str) -> str:
    r"""``\hat\sigma \sqrt{C_{jj}}`` as ``σ̂ √Cⱼⱼ``. Spaces are kept as they were typed."""
    tokens = _TOKEN.findall(latex)[::-1]
    text = ""
    while tokens:
        text += _take(tokens)
    return text.replace("‖ x", "‖x").replace("‖ y", "‖y")


def _take(tokens: list[str]) -> str:
    """Spell the next token, with its arguments."""
    token = tokens.pop()
    if token == "{":
        group = ""
        while tokens[-1] != "}":
            group += _take(tokens)
        tokens.pop()
        return group
    if token in _SCRIPTS:
        script, small = _argument(tokens), _SCRIPTS[token]
        if all(letter in small for letter in script):
            return "".join(small[letter] for letter in script)
        if script in ("xx", "xy"):  # as textbooks write Sxy, since Unicode has no subscript y
            return script
        return token + (script if script.isalnum() else f"({script})")
    if not token.startswith("\\"):
        return token
    command = token[1:]
    if command in _ACCENTS:
        return _argument(tokens) + _ACCENTS[command]
    if command == "sqrt":
        return "√" + _grouped(_argument(tokens))
    if command == "frac":
        return f"{_grouped(_argument(tokens))} / {_grouped(_argument(tokens))}"
    return _COMMANDS.get(command, command)


def _argument(tokens: list[str]) -> str:
    while tokens[-1] == " ":
        tokens.pop()
    return _take(tokens)


def _grouped(text: str) -> str:
    return f"({text})" if " " in text else text
