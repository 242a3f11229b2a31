"""Small simulated files for every kind of data set, which overlap and correct one another."""

from datetime import date, timedelta

from importer import index_file, rising

_HEADINGS = {
    "bids": "Contract,Date,Estimate,Low bid",
    "lumpsums": "Contract,Date,Cost before lump sums,LS Mobilization",
    "subcosts": "ID,Date,GFA m2,Structure,Roofing",
    "unitprices": "Contract,Letting Date,Item No,Description,Unit,Quantity,Bidder,Unit Price",
}
KINDS = ("indices", *_HEADINGS)


def file_of(kind, first, count=4, scale=1.0):
    """Periods or projects from number `first` on. Another `scale` revises their prices."""
    if kind == "indices":
        values = [round(value * scale, 2) for value in rising(first + count)[first:]]
        return index_file(values, f"{2015 + first // 4}-Q{first % 4 + 1}")
    rows = [row for n in range(first, first + count) for row in _rows(kind, n, scale)]
    return "\n".join([_HEADINGS[kind], *rows, ""])


def _rows(kind, number, scale):
    start, size = f"C{number},{date(2022, 1, 3) + timedelta(7 * number)}", 5000 + 370 * number
    if kind == "unitprices":
        return [
            f"{start},{code},{item},{size // 10},{bidder},{price * scale:.2f}"
            for code, item, usual in (("0202", "Excavation,CY", 12), ("0401", "Asphalt,TON", 90))
            for bidder, price in (("Acme", usual), ("Birch", usual + 1 + number % 3))
        ]
    shares = {"bids": [0.95], "lumpsums": [0.1], "subcosts": [900, 150]}[kind]
    return [",".join([start, str(size), *(f"{size * share * scale:.2f}" for share in shares)])]
