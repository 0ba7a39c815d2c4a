"""Which spellings are one category: those of an ordinary word, in any letter case."""

import re
from collections.abc import Iterable

from evo.data.spelling import any_number, fold

WHOLE = re.compile(r"\+?(-?(?:0|[1-9]\d{0,17}))(?:[.,]00?)?")
LONGEST_CODE = 6
TRUTH = {"true": 1.0, "false": 0.0}


def is_word(text: str) -> bool:
    """Whether case means nothing here. It does in short codes and genotypes: Aa, Cd4, AAbb."""
    folded = fold(text)
    runs = re.findall(r"[^\W\d_]{3,}", folded)
    paired = all(re.fullmatch(r"((.)\2)+", run) for run in runs)
    return not paired or folded == "no" or (len(text) > 1 and text.isalpha() and not text.isascii())


def word_key(text: str) -> str:
    """What the spellings of one word share. A closing full stop counts as padding."""
    return fold(text).rstrip(".")


def usual_spellings(texts: Iterable[str]) -> dict[str, str]:
    """Text -> the first of the `texts` that spells the same word, where that is another."""
    spellings: dict[str, list[str]] = {}
    for text in dict.fromkeys(texts):
        spellings.setdefault(word_key(text), []).append(text)
    alike = [group for group in spellings.values() if len(group) > 1]
    # Case carries meaning in a column with DcE beside DCe, or with nothing else to tell apart.
    if len(spellings) == 1 or any(_is_cased_code(text) for group in alike for text in group):
        return {}
    return {text: first for first, *others in alike if is_word(first) for text in others}


def known_spellings(texts: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Text -> the one `known` category that it spells otherwise: 1 for 01 or True, Red. for red."""

    def key(text: str) -> float | str:
        number = TRUTH.get(fold(text), any_number(text))
        if number is not None:
            return number
        return word_key(text) if is_word(text) else text.rstrip(".")

    written, categories = set(texts) - {""}, set(known)
    candidates: dict[float | str, list[str]] = {}
    for category in categories if written - categories else ():
        candidates.setdefault(key(category), []).append(category)
    found = {}
    for text in sorted(written - categories):
        matches = candidates.get(key(text), [])
        # A file that has both 1.1 and 1.10 means two things by them.
        if len(matches) == 1 and (is_word(text) or matches[0] not in written):
            found[text] = matches[0]
    return found


def _is_cased_code(text: str) -> bool:
    usual = (text.lower(), text.upper(), text.title(), text.capitalize())
    return len(text) <= LONGEST_CODE and text.isalpha() and text not in usual


def plain_wholes(texts: list[str]) -> list[str] | None:
    """+1 and 1.0 as 1, if all the texts are whole numbers or gaps. 007 is a code, and is not."""
    wholes = []
    for text in texts:
        match = WHOLE.fullmatch(text)
        if text and not match:
            return None
        wholes.append(match[1] if match else "")
    return wholes
