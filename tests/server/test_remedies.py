"""Each interface words a remedy its own way, and only the terminal's words name a command."""

import ast
import re
from pathlib import Path

import costcast
import costcast_server
import costcast_templates
from costcast import remedies
from costcast.errors import InputError, Remedy, about

COMMAND_OR_OPTION = re.compile(r"`costcast |(?<![\w-])--[a-z]")


def shared_texts(node):
    """The texts that a page or a cell may show: all but the first of each remedy."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Call) and re.search("(Remedy|on_page)$", ast.unparse(node.func)):
        children = node.args[1:]
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    for child in children:
        yield from shared_texts(child)


def test_no_message_outside_a_remedy_names_a_command_or_an_option():
    server = Path(costcast_server.__file__).parent
    folders = [Path(each.__file__).parent for each in (costcast, costcast_templates)]
    found = [
        f"{path.name}: {text}"
        for folder in (*folders, server / "pages")
        for path in folder.rglob("*.py")
        for text in shared_texts(ast.parse(path.read_text("utf-8")))
        # A bare option is a remedy's part, and a comment belongs to the settings file.
        if COMMAND_OR_OPTION.search(text) and not re.fullmatch(r"(?s)--[a-z-]+|#.*", text)
    ]
    assert not found


def test_a_remedy_quotes_labels_that_the_pages_have():
    templates = Path(costcast_server.__file__).parent / "templates"
    pages = "".join(path.read_text("utf-8") for path in templates.glob("*.html"))
    worded = [each for each in vars(remedies).values() if isinstance(each, Remedy)]
    worded += [
        remedies.undo("a", 1),
        remedies.add_workspace("Add"),
        remedies.new_credential("", ""),
    ]
    labels = {label for each in worded for label in re.findall('"(.*?)"', each.page)}
    assert len(labels) > 12
    assert not {label for label in labels if label not in pages}
    assert "(--" not in pages


def test_a_remedy_survives_the_naming_of_its_place_and_users_text_is_never_reworded():
    try:
        with about("The file --sheet.csv"):
            raise InputError("It has '{}'.", remedies.using("Use {}.", remedies.SHEET))
    except InputError as error:
        failure = error
    cause = "The file --sheet.csv: It has '{}'."
    assert failure.for_terminal == f"{cause} Use --sheet NAME."
    assert str(failure) == failure.for_cell == f'{cause} Use the field "Sheet".'
