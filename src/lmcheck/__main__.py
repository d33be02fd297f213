"""``python -m lmcheck``."""

from lmcheck.cli import main

if __name__ == "__main__":
    main(prog_name="lmcheck")
