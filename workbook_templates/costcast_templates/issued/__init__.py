"""Reading and copying a user's saved workbook. Nothing here writes a file."""

from costcast_templates.issued.basis import Basis, basis_of, basis_workbook
from costcast_templates.issued.exporting import Export, export_values
from costcast_templates.issued.pinning import Pinned, pinned_copy
from costcast_templates.issued.preview import Preview, preview_move
from costcast_templates.issued.team import from_team_template, team_templates

__all__ = [
    "Basis",
    "Export",
    "Pinned",
    "Preview",
    "basis_of",
    "basis_workbook",
    "export_values",
    "from_team_template",
    "pinned_copy",
    "preview_move",
    "team_templates",
]
