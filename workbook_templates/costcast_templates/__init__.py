"""Code that writes Costcast's workbooks."""
