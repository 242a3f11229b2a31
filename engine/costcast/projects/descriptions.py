"""Text as terms. Stored models repeat these steps, so what they give must never change."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from costcast.names import plain
from costcast.projects.attributes import category_key

Glossary = tuple[tuple[str, str], ...]

_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?")
_WORD_OR_INITIALS = re.compile(r"\b[a-z]&[a-z]\b|" + _WORD.pattern)
_DOTTED = re.compile(r"\b(?:[a-z]\.){2,}(?:[a-z]\b)?")
_ENDING = re.compile(r"(?<=...)(?:ings?|ed|ies|es|e|y|(?<![su])s)$")
_DOUBLED = re.compile(r"(?<=..)([bgmnprt])\1$")
# Five letters are a fair stem in most languages, and the opening often names the kind of work.
_STEM_LETTERS, _OPENING_WORDS = 5, 3


def five_letter_terms(text: str) -> frozenset[str]:
    """The terms of free text, for a model from before release 0.3, which has no glossary."""
    return with_opening(
        [word[:_STEM_LETTERS] for word in _WORD.findall(plain(text)) if "." not in word]
    )


@lru_cache(maxsize=2048)
def category_terms(text: str) -> frozenset[str]:
    """A category, its members if it is a list, and its words with the mark ~."""
    words = [word for word in _WORD.findall(plain(text)) if "." not in word]
    members = filter(None, map(str.strip, re.split(r"[,;|]", plain(text))))
    parts = (f"~{word}" for word in words if len(words) > 1 and not word.isdigit())
    return frozenset([category_key(text), *map(category_key, members), *parts])


def with_opening(stems: list[str]) -> frozenset[str]:
    """The stems, and the first few again with the mark ^."""
    return frozenset([*stems, *(f"^{stem}" for stem in stems[:_OPENING_WORDS])])


def _root(word: str) -> str:
    """A word without its English inflection: "pave", "paved" and "paving" give "pav"."""
    return _DOUBLED.sub(r"\1", _ENDING.sub("", word))


def _words(text: str) -> list[str]:
    undotted = _DOTTED.sub(lambda initials: initials[0].replace(".", "") + " ", plain(text))
    return [word for word in _WORD_OR_INITIALS.findall(undotted) if "." not in word]


class Stemmer:
    """Drops filler words, puts a glossary's phrases in their standard wording, and stems."""

    def __init__(self, glossary: Glossary) -> None:
        self._glossary = glossary
        self._filler = {_root(word) for word, standard in glossary if not standard}
        self._cached_roots = lru_cache(maxsize=16384)(self._token_roots)
        self._phrases = {
            self._roots(phrase): _stems(self._roots(standard))
            for phrase, standard in glossary
            if standard
        }
        self._longest = {phrase[0]: len(phrase) for phrase in sorted(self._phrases, key=len)}

    def __reduce__(self) -> tuple[object, ...]:
        """A model goes from process to process in a Refresh, and the cache of roots cannot."""
        return stemmer_for, (self._glossary,)

    def __call__(self, text: str) -> list[str]:
        """Each stem once, in the text's order."""
        roots = self._roots(text)
        stems = _stems(roots)
        for start, end in reversed(self._phrase_spans(roots)):
            stems[start:end] = self._phrases[roots[start:end]]
        return list(dict.fromkeys(stems))

    def phrases(self, text: str) -> Iterator[tuple[str, list[str]]]:
        """Each word or phrase as it was typed, with its stems."""
        words, roots = self._content(text), self._roots(text)
        ends, start = dict(self._phrase_spans(roots)), 0
        while start < len(words):
            end = ends.get(start, start + 1)
            own = roots[start:end]
            yield " ".join(words[start:end]), self._phrases.get(own, _stems(own))
            start = end

    def _phrase_spans(self, roots: tuple[str, ...]) -> list[tuple[int, int]]:
        """Where the glossary's phrases start and end. The earliest wins, and then the longest."""
        spans, free_from, longest = [], 0, self._longest
        for start, root in enumerate(roots):
            if root in longest and start >= free_from:
                end = min(start + longest[root], len(roots))
                while end > start and roots[start:end] not in self._phrases:
                    end -= 1
                if end > start:
                    spans.append((start, end))
                    free_from = end
        return spans

    def _content(self, text: str) -> list[str]:
        return [word for word in _words(text) if _root(word) not in self._filler]

    def _roots(self, text: str) -> tuple[str, ...]:
        return tuple(chain.from_iterable(map(self._cached_roots, text.split())))

    def _token_roots(self, token: str) -> tuple[str, ...]:
        return tuple(map(_root, self._content(token)))


def _stems(roots: Sequence[str]) -> list[str]:
    return [root[:_STEM_LETTERS] for root in roots]


@lru_cache(maxsize=4)
def stemmer_for(glossary: Glossary) -> Stemmer:
    """Every attribute of every model from one release has the same glossary."""
    return Stemmer(glossary)
