"""What estimators' headings usually mean. Each pattern is matched against `spoken(heading)`."""

import re
from functools import lru_cache

from costcast.imports.histories.scales import without_scale
from costcast.tables.cell_text import text, words

_SIGNS = str.maketrans({"#": " no ", "$": " usd ", "€": " eur ", "£": " gbp ", "²": "2", "³": "3"})
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_CURRENCY = r"usd|eur|gbp|chf|cad|aud|dollars?"
_NUMBER = r"id|identifier|no|nr|num|number|nummer|code|ref|reference|key"
_PROJECT = r"contract|proposal|proje[ck]t|proj|job|permit|building|tender|scheme|record|case"
_COUNT = r"(?:n|no|nr|num|number|count|anzahl)(?: of)?"
_BIDDERS = r"bidders?|bids|tenders|tenderers|offers|bieter"
_SUM = r"(?: (?:amount|amt|price|total|value|sum|cost))*"
_WHEN = r"let|letting|bid|tender|price|base|permit|start|starting|construction"
_OWNER = r"engineers?|engr?s?|owners?|agency|agencys|state|dot|official|pre ?(?:bid|tender)"


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"^(?:{pattern})(?: (?:in )?(?:{_CURRENCY}))?$")


ID = _whole(
    rf"(?:(?:state |city |county )?(?:{_PROJECT}|solicitation|ifb|itb|cip) ?)?(?:{_NUMBER})|"
    rf"{_PROJECT}|solicitation|pin|pid|pi (?:{_NUMBER})"
)
# Alone, these may as well number a tab's lines or its bidders.
BARE_ID = _whole(_NUMBER)
NAME = _whole(rf"(?:(?:{_PROJECT}) ?)?(?:name|title)|bezeichnung")
IDENTIFIER = _any(rf"(?:{_NUMBER}|uuid|guid|url|link)$|^(?:call|row|index|unnamed.*|column \d+)$")
SIBLINGS = _any(rf"^(?:sibling |{_PROJECT} )?(?:group|siblings?)(?: (?:{_NUMBER}))?$")
CODE = _any(
    r"(?:region|district|division|county|zone|zip|postcode|postal|ward|route|highway|type|class|"
    rf"category|use|fips|state)(?: (?:{_NUMBER}))?$|area code"
)
LETTING = _any(r"let|letting|bid|bids|tender|opening|opened|price|pricing|base|submission")
OTHER_DAY = _any(
    r"complet\w*|finish\w*|end|award\w*|updated?|modified|entered|export\w*|printed|paid|closed"
)
DAY = _any(r"date|datum|letting|let|period|quarter")
YEAR = _whole(
    rf"(?:(?:{_WHEN}|fiscal) )?(?:year|yr)|fy|(?:bau)?jahr|year (?:built|let|started|of \w+)"
)
MONTH = _whole(rf"(?:(?:{_WHEN}) )?(?:month|quarter|qtr)|monat|quartal")
QUARTER = _any(r"quarter|qtr|quartal")
FISCAL = _any(r"fiscal|fy")
PERIOD = _any(r"(?:year|yr|quarter|qtr|month)$")
ESTIMATE = _whole(
    rf"(?:total )?(?:(?:{_OWNER}) )?(?:cost |construction )?(?:estimated?|est){_SUM}|ee|"
    r"estimated (?:construction|contract) (?:cost|value)|kostensch\w+"
)
ESTIMATED = _any(rf"ee|(?:(?:{_OWNER}) )?(?:estimated?|est)")
OWNER = _any(
    rf"^(?:{_OWNER}|ee|architects?|budget|consultants?|designers?)$|estimate|est$|opinion|"
    r"^(?:city|county|town|village|district|state|project|design|consulting) (?:engineers?|engr?)$|"
    r"probable|e?opcc?|"
    rf"{ESTIMATE.pattern}"
)
LOW_BID = _whole(rf"(?:apparent |total )?(?:low|lowest) ?(?:bid|tender|offer){_SUM}")
AWARD = _whole(
    rf"(?:winning|awarded|accepted|successful|total) (?:bid|tender){_SUM}|(?:bid|tender){_SUM}|"
    r"(?:award|awarded|contract)(?: (?:amount|amt|price|total|value|sum|cost))+"
)
BIDDERS = _whole(rf"(?:{_COUNT} )?(?:{_BIDDERS})(?: (?:count|received|no))?|bid count")
CONSTRUCTION_COST = _whole(
    r"(?:estimated )?(?:construction|constr?|base|direct) costs?|size|"
    r"(?:construction )?cost (?:before|without|excl\w*) (?:all )?(?:lump sums?|ls)"
)
TOTAL = _whole(
    r"(?:grand |cost )?total(?: (?:construction|project|building))?(?: (?:costs?|price|amount))?|"
    r"(?:construction|project|overall) (?:costs?|total)|costs?|sum|summe|gesamt(?:kosten)?"
)
CONTRACT_TYPE = _whole(
    r"(?:contract|work|project|job) (?:type|category|class)|type(?: of (?:work|contract|project))?"
)
FLOOR_AREA = _any(r"gfa|gifa|gia|gsf|bgf|gross (?:\w+ )*(?:area|sq\w*|sf)|total floor area|^size")
EXTENT = _any(r"area|sq ?(?:ft|m|feet|footage)|square \w+|sf|m2|ft2|length|miles|\w*fläche")
AFTERWARDS = _any(
    rf"{_BIDDERS}|bid(?:der)?\d\w*|bid|winner|winning|won|award\w*|vendor|"
    r"contractor(?! (?:stak|survey|quality))|"
    r"(?:second|2nd|third|3rd|next) low\w*|runner up|final(?! clean)|actual|as built|outturn|"
    r"paid|overruns?|underruns?|change orders?|claims?|rank|spread|variance|deviation|savings?|"
    r"(?:over|under|above|below|of|to|vs) (?:under|below|est|estimate|ee)|^ratio$|rejected|status|"
    r"diff|difference|result|outcome|plan ?holders|(?:non ?)?responsive"
)
LUMP_SUM = _any(r"ls|lsum|lump ?sums?")
LUMP_UNIT = _whole(r"(?:1 )?(?:l ?s|l ?sum|lpsm|lump(?: ?sum)?|sum|job|lot|psch|pauschal)")
EACH = _whole(r"ea|each|unit|item|no|nr|st|stk|stück|")
LUMP_SUM_ITEM = _any(
    r"(?:de)?mobili[sz]ation|mob|traffic (?:\w+ )?(?:control|management|devices)|mot|"
    r"maint\w* (?:of )?traffic|clearing|grubbing|grading|staking|survey\w*|layout|clean ?up|"
    r"erosion control|field office|demolition|removal|preliminaries|dewatering"
)
TRADE = _any(
    r"(?:sub|super)?structur\w+|foundations?|frame|framing|concrete|masonry|steel|metals?|wood|"
    r"timber|carpentry|roof\w*|facade|envelope|cladding|shell|walls|windows|doors|openings|glazing|"
    r"finish\w+|interiors?|drywall|painting|flooring|fit ?out|fittings|furnishings|equipment|"
    r"electric\w*|plumbing|sanitary|hvac|mechanical|mep|heating|ventilation|gas|fire \w+|services|"
    r"elevators?|lifts?|conveying|site ?works?|earthworks?|excavation|external works|landscap\w+|"
    r"drainage|paving|utilities|insulation|general\w*|preliminaries|demolition|overheads?|other|"
    r"building|misc\w*|kg ?\d00"
)
NO_TRADE = _any(r"budget|estimated?|est|land|value|index|sales?|rent")
SUBTOTAL = _any(r"sub ?total|total|summe")
MONEY = _any(rf"costs?|prices?|amount|amt|value|budget|fees?|\w*kosten|estimate|{_CURRENCY}")
RATE = _any(rf"per|(?:costs?|price|{_CURRENCY}) (?:m2|sqm|sf|sq ?ft|ft2|gfa|mile|km)|unit rate")
MEASURE = _any(
    rf"{EXTENT.pattern}|{_COUNT}|time|items|sheets|beds|seats|rooms|students|"
    r"size|height|width|depth|span|volume|perimeter|a?adt|traffic count|"
    r"population|days?|weeks|months|years?|duration|ft|feet|m|km|mi|m3|cy|sy|lf|tons?|tonnes|kg|"
    r"acres?|qty|quantity|units|spaces|pages|capacity|elevation|pct|percent|has|is|needs"
)
ITEM = _whole(r"(?:pay |bid |work |line )?items?(?: ?(?:description|desc|name|of work).*)?")
ITEM_NUMBER = _whole(
    rf"(?:(?:pay|bid|work|line|spec|standard|master) )?items?(?: (?:{_NUMBER}))?|"
    rf"(?:pay|bid) code|{_NUMBER}"
)
DESCRIPTION = _whole(r"(?:work |short |long )?(?:description|descr?)(?: of (?:work|items?))?")
UNIT = _whole(r"(?:item |pay |bid )?units?(?: (?:of )?meas\w*| ?name| ?type)?|u ?(?:of?)? ?m")
QUANTITY = _whole(
    r"(?:(?:item|bid|plan|est|estimated|approx|approximate|total|contract) )*"
    r"(?:quantity|quantities|qty|qnty|quant?)"
)
BIDDER = _whole(
    r"(?:name of )?(?:vendor|bidder|bidders|contractor|company|firm|tenderer|proposer)(?: name)?"
)
BIDDER_NUMBER = _whole(rf"(?:vendor|bidder|contractor) (?:{_NUMBER})")
UNIT_PRICE = _whole(r"(?:bidders? )?(?:bid |unit )+(?:price|cost|rate)|price|rate|unit bid")
AMOUNT = _whole(
    r"(?:(?:bidders?|ext|extended|bid|item|line|total) )*"
    r"(?:amount|amt|total|extension|(?:ext|extended|total) (?:price|cost))"
)
BID = _whole(rf"(?:(?:total|base|corrected|bidders?) )*(?:bid|tender|offer){_SUM}")
RANK = _whole(r"(?:(?:vend|vendor|bid|bidder) )?(?:rank|ranking|position|pos|place)")
AWARDED = _whole(r"(?:is )?(?:awarded|award|winner|won)(?: (?:flag|ind|y n))?")
RESPONSIVE = _whole(r"(?:is )?(?:responsive|responsible|valid|regular)(?: bid)?")
LINE = _any(r"section|line|ln|seq|sequence|spec|alt|alternate|item")
# What a tab may print beside or below its bids, and is none.
STATISTIC = _any(
    r"^(?:(?:weighted|bid|bidders?) )?(?:average|avg|mean|median|high|highest|max|maximum|spread)"
    r"(?: (?:of|all|the|\d|three|low|lowest|bids?|bidders?|unit|price|amount|total))*$|"
    rf"^count$|^{_COUNT} (?:{_BIDDERS})$|^(?:{_BIDDERS}) (?:count|received)$|"
    r"difference|diff|variance|deviation|percent|pct|(?:over|under|above|below|from|of|vs) "
    rf"(?:the )?(?:under|below|low|est|estimate|{_OWNER})|^%|%$"
)
LOWEST = _whole(r"(?:apparent )?(?:low|lowest|min|minimum|awarded|winning)(?: (?:bid|bidder))?")
REJECTED = _any(
    r"(?<!not )rejected|withdr[ae]wn?|non ?respons\w+|not respons\w+|irregular|disqualified|void|"
    r"invalid|not read|ineligible|dq|(?:non ?|not )(?:compliant|conforming)|unresponsive"
)
ALTERNATE = _any(
    r"^(?:(?:bid|add|additive|deduct|deductive|schedule \w{1,2}|section \w{1,2}|\w{1,2}|total|"
    r"sub ?total|for|of) )*(?:(?:alt|alternates?|alternatives?|additives?|options?|optional)"
    r"(?: (?:bid|items?|work|no|schedule|total|sub ?total))*(?: ?\d+[a-z]?| [a-z]| [ivx]+|$))"
)
# Firms that are chosen before the letting, and columns whose words only sound like a firm's name.
BEFOREHAND = _any(
    r"architect|design\w*|consult\w*|engineer\w*|owner|client|developer|agency|utility|railroad|"
    r"county|location|type|class\w*|category|desc\w*|work|scope|title|use|department|project"
)
FIRM = _any(r"bidder\w*|contractor|vendor|winner|awardee|awarded to")
SECTION = _any(r"base|schedule|section|part|division|phase|group|continued|cont|page|sheet")
_TAB_ROLES = {
    "item": ITEM,
    "unit": UNIT,
    "quantity": QUANTITY,
    "bidder": BIDDER,
    "unit-price": UNIT_PRICE,
    "amount": AMOUNT,
    "rank": RANK,
}
_LEGAL_FORM = _any(
    r"(?:inc|incorporated|llc|l l c|llp|lp|ltd|limited|co|corp|corporation|company|gmbh|plc|pty|"
    r"jv|joint venture|bros|brothers|sons)$"
)
_TRADE_NAME = _any(
    r"(?:construction|constructors|contracting|contractors|builders|paving|excavating|civil|works|"
    r"enterprises|industries)$"
)
_WORK = _any(
    r"^\w+$|new|general|heavy|public|minor|major|other|misc\w*|road\w*|street|st|ave\w*|highway|"
    r"route|lane|lot|bridge|building|asphalt|concrete|hma|bituminous|water|sewer|drainage|utility|"
    r"site|earth|marine|rail|trail|sidewalk|ramp|runway|taxiway|apron|school|and|of|\w*\d\w*"
)
_SHORTENED = {"traf": "traffic", "mob": "mobilization", "mobilisation": "mobilization"}
_FILLER_WORDS = _any(rf"{LUMP_SUM.pattern}|costs?|price|amount|bid|(?:in )?(?:{_CURRENCY})")


@lru_cache(maxsize=1 << 14, typed=True)
def spoken(heading: str) -> str:
    """A heading as plain words: `Engineer's Est. ($)` and `EngineersEst_USD` are the same."""
    narrow = without_scale(text(heading).translate(_FULL_WIDTH))
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID\b)", " ", narrow.translate(_SIGNS))
    return words(re.sub("['\u2019]", "", parted))


def item_name(heading: str) -> str:
    """A lump sum or a trade as people say it: `ls_traffic_control` is `traffic control`."""
    said = spoken(heading)
    return (
        " ".join(_SHORTENED.get(word, word) for word in _FILLER_WORDS.sub("", said).split()) or said
    )


def may_be_trade(heading: str) -> bool:
    return TRADE.search(spoken(heading)) is not None and not MEASURE.search(spoken(heading))


def tab_role(said: str) -> str | None:
    """The role that a `spoken` heading would have in a bid tab."""
    return next((role for role, pattern in _TAB_ROLES.items() if pattern.search(said)), None)


def is_owner(bidder: str) -> bool:
    """Whether a bidder's name stands for the estimate."""
    return OWNER.search(spoken(bidder)) is not None


def is_company(name: str) -> bool:
    """`Acme, Inc.` or `Acme Paving`, but not `Bridge Construction`."""
    said = spoken(name)
    return bool(_LEGAL_FORM.search(said) or (_TRADE_NAME.search(said) and not _WORK.search(said)))
