"""The construction trade's abbreviations and synonyms. The list is model-labelled.

A fitted model stores the entries as they stood, so this list may change between releases.
"""

from functools import cache

# Each line gives a standard wording, then what stands for it. Any form of a word will match.
_SYNONYMS = """
asphalt: hma, wma, sma, acp, hmac, asph, hot mix, hot mix asphalt, warm mix asphalt, hotmix,
    hot mixed asphalt, stone matrix asphalt, asphalt concrete, asphaltic concrete, bituminous,
    blacktop, tarmac, superpave
mill: cold mill, coldmill, cold plane, planing, rotomill, roto mill
resurface: repave, re pave, re surface, resurf, recap
asphalt resurface: hma overlay, hma ovly, hma ol, asphalt overlay, hot mix overlay, ac overlay,
    hot mix asphalt overlay, bituminous overlay, asphalt inlay, hma inlay, thinlay
asphalt mill resurface: mill overlay, mill fill, mill pave, mill inlay, mill ol, mill ovly,
    grind overlay, grind pave, cold mill overlay, mill asphalt overlay, mill hma overlay
overlay: ovly, ovl, ol, overlaid
concrete: pcc, conc, portland cement concrete
concrete pavement: pccp, jpcp, jrcp, crcp
concrete pavement repair: cpr
cast place: cip
cold place recycle: cir
full depth reclamation: fdr
crush shape: pulverize, pulverise
chip seal: chipseal, sealcoat, seal coat, surface dressing
crack treatment: crack seal, crack fill, crackseal, crackfill
micro surface: microsurface, microseal
high friction surface treatment: hfst
pavement: pavt, pvmt, pvt
pavement marking: stripe, restripe, re stripe, pavement stripe, pavt mrkg, line paint, lane marking
marking: mrkg, mkg
rumble strip: corrugation
aggregate: agg, aggr
aggregate base: abc, dga, gab
course: cse, crse
shoulder: shld, shldr
curb: kerb
curb gutter: c&g
sidewalk: sw, swk, sdwk, footway, side walk
sidewalk ramp: ada ramp, curb ramp, ada curb ramp, wheelchair ramp
shared use path: multi use path, multiuse path, multi use trail, bike path, bike trail, bikeway,
    nonmotorized path, non motorized path, sidepath, greenway, cycleway, sup, mup
pedestrian: ped
guardrail: guard rail, guiderail, guide rail, gdrl, mbgf, w beam
roundabout: rab, traffic circle
intersection: intx, intxn
roadway: rdwy
road: rd
highway: hwy
freeway: fwy, motorway
street: st
avenue: ave
boulevard: blvd
railroad: rr, railway
crossing: xing
bridge: brg, brdg, overpass, viaduct
structure: str, struct
prestressed: prest, psc
reinforced: reinf
nonreinforced: nonreinf, unreinforced
reinforcing steel: rebar
culvert: culv
concrete box culvert: rcb, rcbc, cbc
concrete pipe: rcp
corrugated metal pipe: cmp, csp
ductile iron: di, dip
retaining wall: mse wall, ret wall
foundation: fdn, fnd
excavation: exc, excav
embankment: emb
earthwork: earth work, dirt work, earthmoving
storm sewer: storm drain, stormwater, storm water
sanitary: san
water main: watermain, wm, waterline, water line
manhole: mh
catch basin: cb
drainage: drng
traffic: traf
signal: traffic light, stoplight, sig
traffic control: mot, ttc, tcp, maintenance traffic, maintaining traffic
street lighting: streetlight
lighting: illumination, ltg, luminaire
fiber: fibre
dynamic message sign: dms, vms, variable message sign
camera: cctv
sign: signage
paint: repaint, recoat
reconstruction: rebuild, rebuilt, recon, reconst, re construct
replacement: repl, rplc
remove replace: r&r
repair: repr, rpr, fix
removal: rem, rmv
demolition: demo
maintenance: maint, mtce
preventive maintenance: cpm
temporary: temp
improvement: impr, imprv
renovation: reno, remodel, refurbish
building: bldg
multi family: multifamily, apartment, apt, condominium, condo
concrete block: cmu
hvac: air conditioning
mechanical electrical plumbing: mep
tenant improvement: fit out, fitout
story: storey
northbound: nb
southbound: sb
eastbound: eb
westbound: wb
"""
# Words that say nothing of the work, so that a text made of them alone is unknown.
_FILLER = """
a an and are as at be been by for from has have in into is it of on or per than that the then there
these this those to was were which will with w also shall including include consist approximately
approx about project work job contract mi mile km ft lf feet foot etc misc tbd na n unknown none
der die das und mit von für im den des ein eine
"""


@cache
def entries() -> tuple[tuple[str, str], ...]:
    """Pairs of a phrase and its standard wording, which is empty for a filler word."""
    lines = (line.split(":") for line in _SYNONYMS.replace("\n    ", " ").strip().splitlines())
    synonyms = [(each.strip(), standard) for standard, rest in lines for each in rest.split(",")]
    return (*synonyms, *((word, "") for word in _FILLER.split()))
