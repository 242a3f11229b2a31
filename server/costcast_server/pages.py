from flask import Blueprint


def pages(workspace: str | None) -> Blueprint:
    return Blueprint("pages", __name__)
