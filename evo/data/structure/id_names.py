"""What a column's name, or the form of its texts, says of whether it identifies subjects."""

import re

import pandas as pd

from evo.data.columns.names import ID_NAME, words

_SUBJECT = (
    "subject|subj|sub|sbj|patient|pat|participant|person|individual|volunteer|respondent|donor"
    "|mouse|rat|animal|speaker|user|customer|client|student|specimen|sample"
)
_NUMBER = "id|no|nr|num|number|code|name|key"
SUBJECT_NAME = re.compile(
    rf"({_SUBJECT}) ?({_NUMBER})?|(.* )?({_SUBJECT}) ?({_NUMBER})|({_NUMBER}) ({_SUBJECT})"
    r"|[psu]id|pt ?id|usubjid|mrn"
)
# Places and kinds have identifiers too, but their rows are different subjects.
CATEGORY_NAME = re.compile(
    r"\b(ward|site|hospital|cent(er|re)|clinic|department|unit|region|country|state|city|town"
    r"|dose|drug|treatment|arm|group|class|category|type|source|status|visit|level)"
)
LAST_PART = r"^[^\W_]+[\W_]+(.+)$"
# What S01_1, S01_left_1.png, S01b and rep1_S01 keep of their subject.
STEM_PATTERNS = (
    r"^(.+)[\W_]+[^\W_]+$",
    r"^(.+)(?:[\W_]+[^\W_]+){2}$",
    r"^(.+)(?:[\W_]+[^\W_]+){3}$",
    r"^(.*\d)[^\W\d_]+\d*$",
    LAST_PART,
)


def may_identify(name: str) -> bool:
    """Whether a column's name alone makes it worth a look."""
    return bool(SUBJECT_NAME.fullmatch(words(name)) or ID_NAME.fullmatch(words(name)))


def is_named(name: str) -> bool:
    return may_identify(name) and not CATEGORY_NAME.search(words(name))


def counts_specimens(name: str) -> bool:
    """Whether a name may be a running number's, unlike "patient" or "sample id"."""
    return bool(re.fullmatch(r"(sample|specimen) ?(no|nr|num|number)", words(name)))


def numbers_replicates(texts: pd.Series, pattern: str, found: pd.Series) -> bool:
    """Whether the rest of each text counts again within each stem, as in S01_1 and S02_1."""
    if pattern == LAST_PART:  # apples/1.jpg and pears/1.jpg have nothing in common
        return False
    if texts.nunique() < 0.9 * texts.count() or CATEGORY_NAME.search(words(str(texts.name))):
        return False
    pairs = zip(texts.astype(str), found, strict=True)
    rests = {text.replace(stem, "", 1) for text, stem in pairs if isinstance(stem, str)}
    short = not any(re.search(r"\d{3}", rest) for rest in rests)  # 03-017 is a site's patient
    return short and len(rests) <= 1.5 * found.value_counts().max()


def names_subjects(name: str, pattern: str | None) -> bool:
    return pattern is None and bool(SUBJECT_NAME.fullmatch(words(name)))
