"""Tables of dependent rows in which nothing can be learnt, and look-alikes."""

import numpy as np
import pandas as pd

ID_NAMES = ["subject_id", "mouse", "donor", "PID", "subj", "USUBJID", "Patient No", "k", "tag"]
ID_FORMS = [None, None, "S{:02}", "trial-01-{:03}"]
STEMS = ["S{:02}_{}", "P{}-visit{}", "scan_m{}_{}.png", "rep{1}_A{0}", "B{:03}t{}"]
DATE_NAMES = ["date", "Timestamp", "when", "Datum", "recorded at", "day"]
SPELLINGS = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%y",
    "%d.%m.%Y %H:%M",
    "%d %b %Y",
    "%B %d, %Y",
    "%d-%b-%y",
    "%Y/%m/%d",
    "%Y-%m-%dT%H:%M:%SZ",
    "%m/%d/%Y %I:%M %p",
]


def _table(X, target):
    return pd.DataFrame(X).round(4).add_prefix("f").assign(target=target)


def _target(values, rng):
    return np.where(values > np.median(values), "ill", "well") if rng.random() < 0.5 else values


def _rearranged(table, rng):
    table = table.sample(frac=1, axis=1, random_state=rng)
    orders = [
        table,
        table[::-1],
        table.sample(frac=1, random_state=rng),
        table.sort_values("target"),
    ]
    return orders[rng.integers(len(orders))]


def _dates(days, rng):
    dates = pd.Timestamp("2019-03-01") + pd.to_timedelta(days, "D")
    return dates.strftime(str(rng.choice(SPELLINGS)))


def _repeated(rng):
    """A table of repeated subjects, and each row's subject."""
    n_subjects, n_features = rng.integers(12, 50), rng.integers(6, 30)
    who = np.repeat(np.arange(n_subjects), rng.integers(3, 9, n_subjects))
    noise = rng.normal(0, rng.uniform(0.3, 0.9), (len(who), n_features))
    X = rng.normal(size=(n_subjects, n_features))[who] + noise
    return _table(X, _target(rng.normal(size=n_subjects), rng)[who]), who


def subjects(rng):
    table, who = _repeated(rng)
    n_subjects = who.max() + 1
    numbers = rng.choice(rng.choice([n_subjects, 900]), n_subjects, replace=False)[who] + 1
    if rng.random() < 0.3:
        stem, takes = rng.choice(STEMS), table.groupby(who).cumcount() + 1
        table["name"] = [stem.format(*pair) for pair in zip(numbers, takes, strict=True)]
    else:
        form = ID_FORMS[rng.integers(len(ID_FORMS))]
        table[rng.choice(ID_NAMES)] = [form.format(n) for n in numbers] if form else numbers
    if rng.random() < 0.3:  # a subject's visits are close in time
        table["visit date"] = _dates(rng.integers(900, size=n_subjects)[who] + table.index % 9, rng)
    return _rearranged(table, rng)


def numbered(rng):
    """Subjects that are numbered within their sites, or whose codes have a decimal point."""
    table, who = _repeated(rng)
    sites = pd.Series(rng.integers(rng.integers(2, 7), size=who.max() + 1)) + 1
    site, number = sites.to_numpy()[who], sites.groupby(sites).cumcount().to_numpy()[who] + 1
    take = table.groupby(who).cumcount() + 1
    forms = [
        {"site": site, "number": number},
        {"farm": [f"F{n}" for n in site], "k": number},
        {"code": [f"{a}.{b}" for a, b in zip(site, number, strict=True)]},
        {"tag": [f"{a + 1}.{b}" for a, b in zip(who, take, strict=True)]},
    ]
    return _rearranged(table.assign(**forms[rng.integers(len(forms))]), rng)


def walks(rng):
    n_rows = rng.integers(100, 400)
    series = rng.normal(size=(n_rows, rng.integers(5, 15))).cumsum(axis=0)
    table = _table(
        series[:, 1:], series[:, 0] if rng.random() < 0.7 else _target(series[:, 0], rng)
    )
    days = rng.integers(rng.integers(2), 4, n_rows).cumsum()  # some tables repeat a date
    table[rng.choice(DATE_NAMES)] = _dates(days, rng)
    return _rearranged(table, rng)


def copies(rng):
    n_common, n_rare = rng.integers(80, 200), rng.integers(12, 40)
    rows = np.r_[: n_common + n_rare, n_common + rng.integers(n_rare, size=n_common - n_rare)]
    X = rng.normal(size=(n_common + n_rare, rng.integers(5, 40)))[rows]
    X[n_common + n_rare :] += rng.normal(
        0, rng.choice([0, 0.001, 0.01, 0.05]), X[n_common + n_rare :].shape
    )
    scales = 10.0 ** rng.integers(3, size=X.shape[1])
    return _rearranged(_table(X * scales, np.where(rows < n_common, "well", "ill")), rng)


def independent(rng):
    """Real signal, with a ward that shifts the features and a dose that may decide the class."""
    n_rows, n_features = rng.integers(60, 600), rng.integers(3, 20)
    ward = rng.integers(rng.integers(3, 25), size=n_rows)
    dose = rng.choice([0, 1, 2, 5, 10, 20, 40, 60, 80, 100][: rng.integers(3, 11)], n_rows)
    level = (dose - dose.mean()) / dose.std()
    X = rng.normal(size=(n_rows, n_features)) + rng.normal(0, 0.3, (25, n_features))[ward]
    X += level[:, None] * rng.normal(0, rng.choice([0, 1]), n_features)
    target = dose > dose.mean() if rng.random() < 0.4 else _target(X[:, 0] + X[:, 1], rng)
    table = _table(X, target).assign(dose=dose, age=rng.integers(20, 80, n_rows))
    table[rng.choice(["ward", "ward_id", "site"])] = (
        ward if rng.random() < 0.5 else [f"W{n}" for n in ward]
    )
    table[rng.choice(["visits", "day", "year", "time"])] = rng.poisson(4, n_rows)
    table[rng.choice(["enrolled", "date"])] = _dates(
        rng.integers(rng.choice([20, 900]), size=n_rows), rng
    )
    table["patient_id"] = [f"H{ward[row]}-{1000 + row}" for row in range(n_rows)]
    return _rearranged(table, rng)
