"""The programs that are known. Where two could claim a line, the first has it."""

from lmcheck.documents.programs import excel, fixest, others, python, r, sas, spss, stata

READERS = (
    stata.READER,
    *python.READERS,
    fixest.READER,
    *r.READERS,
    sas.READER,
    spss.READER,
    excel.READER,
    *others.READERS,
)
