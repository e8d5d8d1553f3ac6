"""The sides and ways that a text names, which a sentence's vector all but loses."""

import re

CUES = ("arm", "leg", "ahead", "aside", "turn")
"""Each is 1 for left or forward, -1 for right or backward, and 0 where a text leaves it open."""

_SIDE = r"(?P<side>left|right)"
_OWN = r"(?:(?:the|a|his|her|their|its|my|your) )?"
_TURN = r"(?:turn|veer|curv|spin|rotat|pivot|circl|twirl)\w*"
_STRIDE = r"(?:walk|step|run|jog|jump|hop|leap|mov|lung|shuffl|stumbl|stagger|skip|crawl)\w*"
_NEGATED = re.compile(r"\b(?:not|never|without)\b|n't\b")
# In order: a side that one pattern has explained is not read again by a later one.
_SIDED = [
    (name, sign, re.compile(pattern))
    for name, sign, pattern in (
        ("arm", 1, rf"\b{_SIDE}[ -](?:hand|arm|fist|wrist|elbow|hook|jab|punch|uppercut)\w*"),
        # The leg that is stood on is the one that stays down.
        ("leg", -1, rf"\bon (?:only |just )?{_OWN}{_SIDE} (?:leg|foot)\b"),
        ("leg", 1, rf"\b{_SIDE}[ -](?:leg|foot|knee|kick)\w*"),
        ("turn", 1, rf"\b{_TURN}(?: \w+){{0,3}}? {_SIDE}(?:wards?)?\b|\b(?P<turn>left|right) turn"),
        (
            "aside",
            1,
            rf"\b(?:{_STRIDE}|sidestep\w*|straf\w*|dodg\w*|slid\w*|sideways)"
            rf"(?:(?: \w+){{0,2}}? (?:to|towards?))? {_OWN}{_SIDE}(?:wards?)?\b(?! (?:up|in|past))",
        ),
    )
]
_CLOCKWISE = re.compile(r"\b(?P<against>(?:counter|anti)[ -]?)?clock[ -]?wise\b")
_FORWARD = re.compile(rf"\b{_STRIDE}(?: \w+){{0,2}}? (?:forwards?|ahead)\b")
_BACKWARD = re.compile(
    rf"\b{_STRIDE}(?: \w+){{0,2}}? (?:backwards?|in reverse)\b"
    r"|\b(?:step|jump|hop|leap|stumbl|stagger)\w* back\b(?! (?:and|to|up|down|in|on))"
    r"|\bback(?:s|ed|ing)? (?:away|off)\b|\bbackpedal|\bretreat"
)


def cues_in(text: str) -> list[int]:
    """A value for each of `CUES`. A text that names both ways, or negates, leaves it open."""
    text = text.lower()
    if _NEGATED.search(text):
        return [0] * len(CUES)
    found: dict[str, set[int]] = {name: set() for name in CUES}
    found["turn"] |= {1 if each["against"] else -1 for each in _CLOCKWISE.finditer(text)}
    found["ahead"] |= {way for way, said in ((1, _FORWARD), (-1, _BACKWARD)) if said.search(text)}
    for name, sign, pattern in _SIDED:
        found[name] |= {
            sign if "left" in each.groups() else -sign for each in pattern.finditer(text)
        }
        text = pattern.sub(";", text)
    # "Left and right", or "walks forward and back", names the other way in too few words to match.
    if unexplained := set(re.findall(r"\b(?:and|or|then) (?:to )?(?:the )?(left|right)\b", text)):
        for name in ("arm", "leg", "aside", "turn"):
            found[name] |= {1 if side == "left" else -1 for side in unexplained if found[name]}
    if re.search(r"\b(?:back|around|returns?)\b", text) and found["ahead"] == {1}:
        found["ahead"].clear()
    return [sum(found[name]) for name in CUES]
