"""What the words above a table say that it is."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Subject = Literal["v", "q", "policy", "other"]

_METHOD = re.compile(
    r"(?:value|policy)[ _-]?(?:iteration|evaluation|improvement)|q[ _-]?learning"
    r"|(?:价?值|策略)(?:迭代|评估|评价|改进)|q ?学习"
)
# Such as `gamma = 0.9` or `max error 1e-05`, which say nothing of the table below them.
_STATEMENT = re.compile(r"[^\W\d]++ ?(?:[=:] ?[-+]?\d[\d.e+-]*+|[-+]?\d++[.e][\d.e+-]++)")
_START, _END = r"(?<![a-zπ])", r"(?![a-z])"
_SUBJECTS: dict[Subject, str] = {
    "q": rf"action[ _-]values?|{_START}q(?:[ _^-]?(?:π|pi|values?|table|star))?{_END}|(?:动作|行动)价?值|q值",
    "v": rf"values?|utilit(?:y|ies)|{_START}[vu](?:[_^]?(?:π|pi|star))?{_END}|价?值",
    "policy": rf"polic(?:y|ies)|actions?|arrows|{_START}(?:π|pi){_END}|策略|动作|行动",
    "other": r"rewards?|errors?|residuals?|deltas?|diff(?:erence)?s?\b|visits?|counts?|path|trajectory|distances?"
    r"|奖励|误差|残差|访问|路径|轨迹",
}
_SUBJECT = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _SUBJECTS.items()))
_CLAUSE_END = re.compile(r"\b(?:of|for|with|from|under|on|given|after|by|using|w\.?r\.?t)\b|[,;]| \(")
_COUNTED = r"sweeps?|iter(?:ation)?s?|steps?|rounds?|pass(?:es)?|epochs?"
SWEEP_WORD = re.compile(rf"(?i)(?:{_COUNTED}|\bk)[ #]*$")
_SWEEP = re.compile(
    rf"(?:{_START}(?:{_COUNTED}|k) ?[#=:]? ?|{_START}(?:[vq]|π|pi)[_^]?[{{(]?|第 ?)(\d{{1,7}})(?![\d.])"
    rf"|(?<![\d.])(\d{{1,7}}) ?(?:{_COUNTED}|次|轮)"
)
_OPTIMAL = re.compile(r"(?:[vqπ]|pi)[_^]?(?:\*|star)|optim|最优")
_OF_A_POLICY = re.compile(
    rf"{_START}[vq][_^]?(?:π|pi){_END}|policy[ _]evaluation|(?:painted|random|uniform) policy|策略评[估价]"
)
_LAST = re.compile(r"final|converge|result|answer|solution|done|finished|output|最终|收敛|结果|答案")


class Heading(NamedTuple):
    text: str = ""
    subject: Subject | None = None
    sweep: int | None = None
    is_optimal: bool = False
    is_of_a_policy: bool = False
    is_last: bool = False

    @property
    def is_understood(self) -> bool:
        return self != Heading(self.text)


@lru_cache(maxsize=4096)
def heading_of(text: str) -> Heading:
    text = text.strip(""" \t,;:=|#"'-{[(""")[:200]
    words = text.lower()
    counted = _SWEEP.search(_METHOD.sub(" ", words))
    plain = _STATEMENT.sub(" ", _METHOD.sub(" ", words))
    # A phrase ends in what it names: "optimal policy values". Later clauses only qualify it: "values of the policy".
    clauses = ([found.lastgroup for found in _SUBJECT.finditer(clause)] for clause in _CLAUSE_END.split(plain))
    subject = next((named[-1] for named in clauses if named), None)
    return Heading(
        text if re.search(r"[^\W\d]", plain) or counted else "",
        next((name for name in _SUBJECTS if name == subject), None),
        sweep=int(counted[1] or counted[2]) if counted else None,
        is_optimal=bool(_OPTIMAL.search(words)),
        is_of_a_policy=bool(_OF_A_POLICY.search(words)),
        is_last=bool(_LAST.search(words)),
    )
