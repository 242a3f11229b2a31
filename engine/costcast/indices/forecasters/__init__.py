"""The models and rules that forecast a panel, behind one interface."""
