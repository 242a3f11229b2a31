import pytest
from pytest import approx

from costcast import InputError, calc
from costcast.errors import UnavailableError
from costcast.imports.offices import genesis
from costcast.names import plain
from costcast.starter import starter_values
from costcast.starter.ready_trades import lost_names, recipes, with_ready_trades
from costcast.workspace.datasets import IndexData, Key
from costcast.workspace.refresh import refresh
from costcast.workspace.settings import Basket, Settings
from made import outlook, publish

BARE = Settings(id="w00000000")
STARTER = {Key("indices", "us-ppi"): starter_values()}
GERMAN = {f"BPNB{n}": label for n, (_, label, _) in enumerate(genesis._TRADES)}


def fetch_german(offices, team, labels=GERMAN, **options):
    offices.tables["61261-0002"] = offices.trades(labels, [100 + n for n in range(7)])
    team.fetch("de-office", [], **options)


@pytest.mark.parametrize(
    ("preset", "labels"), [("us-ppi", starter_values().labels), ("de-office", GERMAN)]
)
def test_each_recipe_is_whole_and_names_only_series_that_exist(preset, labels):
    for name in recipes()[preset].baskets:
        shares = recipes()[preset].shares(name)
        assert sum(shares.values()) == approx(1)
        assert shares.keys() <= set(labels.values())


def test_the_starter_data_gets_every_basket_and_no_name_twice():
    baskets = with_ready_trades(BARE, STARTER).baskets
    assert list(baskets) == list(recipes()["us-ppi"].baskets)
    names = [plain(each) for name, basket in baskets.items() for each in (name, *basket.aliases)]
    assert len(names) == len(set(names))
    assert "Electrical" in baskets["26 Electrical"].aliases
    assert baskets["A10 Foundations"].weights["us-ppi/PCU23811X23811X"] == 0.8
    assert baskets["A10 Foundations"].weights["us-ppi/WPU802"] == approx(0.2 * 0.5 * 0.5)


def test_a_teams_series_keeps_its_name_and_the_refresh_says_so():
    own = {Key("indices", "own"): IndexData(prices={"concrete": {"2025-01": 100}})}
    before, after = with_ready_trades(BARE, STARTER), with_ready_trades(BARE, STARTER | own)
    codes = ["03", "Division 03", "03 00 00", "Div 03", "Div. 03", "3", "03 - Concrete"]
    assert after.baskets["03 Concrete"].aliases == codes
    assert 'ready trade: "Concrete".' in lost_names(before, after)[0]
    assert not lost_names(after, before)


def test_a_teams_basket_replaces_a_ready_one_under_all_its_names():
    own = Basket(base="2021-01", weights={"WPU1333": 1})
    baskets = with_ready_trades(BARE.model_copy(update={"baskets": {"03": own}}), STARTER).baskets
    assert "03 Concrete" not in baskets
    assert (baskets["03"].weights, baskets["03"].ready) == (own.weights, False)
    assert {"Concrete", "03 Concrete"} < set(baskets["03"].aliases)


def test_a_teams_basket_with_a_synonyms_name_leaves_the_division_as_it_is():
    assert "Drywall" in with_ready_trades(BARE, STARTER).baskets["09 Finishes"].aliases
    own = {"Drywall": Basket(base="2021-01", weights={"WPU1333": 1})}
    baskets = with_ready_trades(BARE.model_copy(update={"baskets": own}), STARTER).baskets
    assert baskets["Drywall"] == own["Drywall"]
    assert "Drywall" not in baskets["09 Finishes"].aliases


def test_an_elements_code_finds_its_group_and_a_letter_is_no_suggestion_for_a_word(tmp_path):
    find = publish(tmp_path, {"us": outlook(["A", "B20"])}).catalogue.find
    assert find("B2010") is find("us/b2010.20 Exterior walls") is find("B20")
    with pytest.raises(UnavailableError) as refusal:
        find("Drywall")
    assert "Did you mean" not in str(refusal.value)


def test_other_data_sets_get_none():
    assert with_ready_trades(BARE, {Key("indices", "mine"): starter_values()}) == BARE


def test_din_groups_do_without_a_small_trade_and_not_without_a_large_one(offices, team):
    missing = ("Verbauarbeiten", "Dachdeckungsarbeiten")
    fetch_german(offices, team, {code: x for code, x in GERMAN.items() if x not in missing})
    catalogue = refresh(team.workspace).edition.catalogue
    assert [(m.trade.label, m.share) for m in catalogue.find("KG 310").members] == [
        ("Erdarbeiten", 1)
    ]
    assert catalogue.find("330") is catalogue.find("Außenwände")
    assert not catalogue.directory.matches("360")
    assert not catalogue.find("Raumlufttechnische Anlagen").members


def test_a_sections_code_finds_its_division(tmp_path):
    baskets = '[baskets."03 00 00"]\nbase = "2024-Q1"\nweights = { Cement = 1 }'
    find = publish(tmp_path, {"us": outlook(["Cement", "03 40 00"])}, baskets).catalogue.find
    for code in ("03 30 00", "03 3000", "us/03 31 13.13", "03 30 00 Cast-in-Place Concrete"):
        assert find(code).name == "03 00 00"
    for code in ("033000", "33000", "33113.1", "03-30-00", "Div 3", "DIV.03", "Division 3: Slabs"):
        assert find(code).name == "03 00 00"
    assert find("03 40 00").name == "03 40 00"
    for code in ("04 20 00", "042000", "03300", "3300", "Div 4", "Div 300"):
        with pytest.raises(UnavailableError, match=f'named "{code}"'):
            find(code)


def test_a_code_that_became_a_number_is_found_unless_it_could_be_of_1995(tmp_path):
    publish(tmp_path, {"us": outlook(["05 00 00", "01 00 00"])})

    def escalated(code):
        return calc("ESCALATE", 100, code, "2025-Q3", "2025-Q4", workspace=tmp_path)

    assert [escalated(51200.0), escalated("016100")] == pytest.approx([101, 102])
    with pytest.raises(InputError, match="01 61 00, or in division 16 of the 1995"):
        escalated(16100)


def test_with_two_german_data_sets_a_formula_says_which_it_means(offices, team):
    for name in ("a", "b"):
        fetch_german(offices, team, name=name)
    catalogue = refresh(team.workspace).edition.catalogue
    assert len(catalogue.directory.matches("KG 330")) == 2
    assert catalogue.find("b/KG 330").panel.name == "b"
