"""The published VARX-L study, as `method="paper"`. See docs/escalation-methods.md."""
