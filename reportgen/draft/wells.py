"""Finding each spectrum's plate and well in its path, and giving it the sample that lies there."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from reportgen.draft.account import Account
from reportgen.draft.guess import NameSource
from reportgen.draft.ids import find_ids
from reportgen.draft.lines import DraftRow, bring_columns, rename_batches
from reportgen.draft.plate_map import Placement, PlateMap
from reportgen.draft.words import PLATE_WORDS, control_set, parts, plate_key, well_name
from reportgen.errors import InputError
from reportgen.findings import count, listing

_WELL = re.compile(r"(?<![a-z])[a-z][0-9]{1,3}(?![a-z0-9])", re.IGNORECASE)
_ANY_PLATE = re.compile(r"(?:plate|target)[ _-]*[0-9]+", re.IGNORECASE)
Spot = tuple[str, str]
"""A plate and a well."""


def apply_plate_map(
    lines: Sequence[DraftRow], plate_map: PlateMap, group: str | None, account: Account
) -> None:
    """Fill in sample and batch, and the group from that column. Name what does not fit."""
    name = plate_map.paper.name
    at: dict[Spot, dict[str, Placement]] = defaultdict(dict)
    spots_of: dict[str, list[Spot]] = defaultdict(list)
    for each in plate_map.placements:
        at[each.plate, each.well].setdefault(each.sample, each)
        spots_of[each.sample].append((each.plate, each.well))
    found = _by_wells(lines, at)
    keys = {plate_key(plate) for plate, _ in at}
    plates = {
        f for n in lines for f in (*n.guess.folders, n.guess.path.stem) if plate_key(f) in keys
    }
    named = find_ids(lines, spots_of, plates)
    by_name = {line: ids[0] for line, ids in named.items() if len(ids) == 1}
    by_well = {line: at[spots[0]] for line, spots in found.items() if len(spots) == 1}
    both = [line for line in by_name if line in by_well]
    differing = [line for line in both if by_name[line] not in by_well[line]]
    if differing and 2 * len(both) > max(len(by_name), len(by_well)):
        line = differing[0]
        raise InputError(
            f"{line.guess.file} could be the sample {by_name[line]} or the well "
            f"{found[line][0][1]} of {name}, and so could others. Say which, as in "
            '--pattern "{sample}" or --pattern "{batch}/{well}".'
        )
    batches = {line: line.cells["batch"] for line in lines}
    if is_by_name := len(by_name) > len(by_well):
        _by_sample_names(lines, by_name, spots_of, name, account)
        records = {n: _agreed([at[spot][s] for spot in spots_of[s]]) for n, s in by_name.items()}
    else:
        records = _place(lines, found, at, name, account)
    n_fresh = sum(not line.is_listed or line in records for line in lines)
    n_used = len({by_name[n] for n in records} if is_by_name else {found[n][0] for n in records})
    if 2 * len(records) < n_fresh and 2 * n_used < len(spots_of if is_by_name else at):
        strays = [line.guess.file for line in lines if line not in records and not line.is_listed]
        raise InputError(
            f"Only {len(records):,} of {count(n_fresh, 'spectrum', 'spectra')} are found in "
            f"{name}, and most of its wells get none, so it may be the wrong map. It does not "
            f"settle {listing(strays)}. A path must hold the well, and the map's name of the plate."
        )
    bring_columns(lines, records, plate_map.paper, group, "map", ("sample", "batch"))
    rename_batches(batches, records)


def _agreed(placements: Sequence[Placement]) -> dict[str, str]:
    """Return the further cells that all of a sample's wells share."""
    return {
        header: cell if all(each.columns.get(header) == cell for each in placements) else ""
        for header, cell in placements[0].columns.items()
    }


def _place(
    lines: Sequence[DraftRow],
    found: dict[DraftRow, list[Spot]],
    at: dict[Spot, dict[str, Placement]],
    name: str,
    account: Account,
) -> dict[DraftRow, dict[str, str]]:
    """Give each line the sample in its well, and return the map's further cells for it."""
    if not any(found.values()):
        raise InputError(
            f"No well of {name} ({listing([_shown(spot) for spot in at])}) is found in the paths "
            f"of the spectra ({listing([line.guess.file for line in lines], 3)}). A path must "
            "hold the well, and the plate as the map names it."
        )
    by_well = {line: at[spots[0]] for line, spots in found.items() if len(spots) == 1}
    placed = {line: own[min(own)] for line, own in by_well.items() if len(own) == 1}
    if not placed:
        line, spots = next(pair for pair in found.items() if pair[1])
        held = dict.fromkeys(f"{s} ({_shown(spot)})" for spot in spots for s in at[spot])
        raise InputError(
            f"No spectrum can be told from {name} alone: {line.guess.file} is one of several that "
            f"could be {' or '.join(held)}. Give each plate a name in the map, and the same name "
            "to the folder with its spectra. If its grids are layers of one plate, head the one "
            "that has the samples with the word Sample."
        )
    n_wells = Counter(sample for own in at.values() for sample in own)
    account.say(f"Found {count(len(placed), 'spectrum', 'spectra')} in the wells of {name}.")
    _name_the_rest(found, at, name, account)
    for line, each in placed.items():
        line.is_mapped = True
        line.cells |= {"sample": each.sample, "batch": each.plate or line.cells["batch"]}
        if n_wells[each.sample] > 1:
            line.well_suffix = "_" + _shown((each.plate, each.well)).replace(" ", "_")
        if control := control_set(each.sample):
            line.cells |= {"set": control, "group": "QC" if control == "qc" else "blank"}
            line.cells["sample"] += line.well_suffix
        elif line.is_control and control_set(line.guess.sample):
            line.cells["set"] = ""
    for line in lines:
        # The well B1 is not the sample B1, which lies elsewhere.
        if line not in placed:
            line.unmapped_wells = _wells(line, line.guess.file)
            if well_name(line.cells["sample"]) and line.cells["sample"] in n_wells:
                line.cells["sample"] = f"well {line.cells['sample']}"
    return {line: each.columns for line, each in placed.items()}


def _shown(spot: Spot) -> str:
    return " ".join(spot).strip()


def _name_the_rest(
    found: dict[DraftRow, list[Spot]],
    at: dict[Spot, dict[str, Placement]],
    name: str,
    account: Account,
) -> None:
    account.name(
        f"Spectra in no well of {name}",
        (line.guess.file for line in found if not (found[line] or line.is_listed)),
    )
    account.name(
        "Spectra whose plate or well is in doubt, and which were given no sample",
        (
            f"{line.guess.file} ({' or '.join(dict.fromkeys(map(_shown, spots)))})"
            for line, spots in found.items()
            if len(spots) > 1
        ),
    )
    account.name(
        f"Wells that {name} gives to more than one sample, and which were given none",
        (f"{_shown(spot)} ({' or '.join(own)})" for spot, own in at.items() if len(own) > 1),
    )
    used = {spots[0] for spots in found.values() if len(spots) == 1}
    account.name(
        f"Wells of {name} that got no spectrum",
        (f"{_shown(spot)} ({' or '.join(own)})" for spot, own in at.items() if spot not in used),
    )


def _by_sample_names(
    lines: Sequence[DraftRow],
    samples: dict[DraftRow, str],
    spots_of: dict[str, list[Spot]],
    name: str,
    account: Account,
) -> None:
    """Give their plates to spectra that are named by their samples."""
    plates = {line: {plate for plate, _ in spots_of[sample]} for line, sample in samples.items()}
    for line, own in plates.items():
        if len(own) == 1:
            line.cells["batch"] = min(own) or line.cells["batch"]
    account.say(f"Found {count(len(samples), 'spectrum', 'spectra')} in {name} by sample name.")
    account.name(
        f"Spectra not in {name}", (n.guess.file for n in lines if not (n in samples or n.is_listed))
    )
    account.name(
        "Samples on several plates, which were given no batch",
        (samples[line] for line, own in plates.items() if len(own) > 1 and not line.cells["batch"]),
    )
    account.name(
        f"Samples of {name} that got no spectrum", sorted(spots_of.keys() - samples.values())
    )


def _by_wells(lines: Sequence[DraftRow], mapped: Collection[Spot]) -> dict[DraftRow, list[Spot]]:
    """Return the spots that each line may be. Only a single one is a match."""
    patterns = {plate: _plate_patterns(plate) for plate in dict.fromkeys(p for p, _ in mapped)}
    named = {line: _plates_named(line, patterns) for line in lines}
    if any(named.values()):
        return {
            line: [
                (plate, well)
                for plate, rest in named[line]
                for well in _wells(line, rest)
                if (plate, well) in mapped
            ]
            for line in lines
        }
    # No path names a plate of the map. A well is then enough, if it is there once on both sides.
    if any(_ANY_PLATE.fullmatch(plate) for plate in patterns):
        lines = [line for line in lines if not _ANY_PLATE.search(line.guess.file)]
    found = {
        line: [(p, w) for w in _wells(line, line.guess.file) for p in patterns if (p, w) in mapped]
        for line in lines
    }
    places = defaultdict(set)
    for line, spots in found.items():
        guess = line.guess
        places[tuple(spots)].add((line.cells["batch"], guess.path if guess.spot else guess.folders))
    return {
        line: spots * len(places[tuple(spots)]) for line in named for spots in [found.get(line, [])]
    }


def _plate_patterns(plate: str) -> list[re.Pattern[str]]:
    """Return the ways in which a path may name the plate, the surest first."""
    own, key = parts(plate), plate_key(plate)
    number = key[0] if len(key) == 1 and key[0].isdecimal() else ""
    spelled = r"[\W_]*".join(("0*" if run.isdecimal() else "") + re.escape(run) for run in own)
    ways = [spelled] if own and own != (number,) else []
    if number:
        ways += [rf"{word}[\W_]*0*{number}" for word in PLATE_WORDS]
    after = "(?![0-9])" if own and own[-1].isdecimal() else "(?![a-z0-9])"
    patterns = [f"(?<![a-z0-9]){way}{after}" for way in ways]
    if number:
        patterns.append(rf"(?<![^/])0*{number}(?=[/._#-])")
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


def _plates_named(
    line: DraftRow, patterns: dict[str, list[re.Pattern[str]]]
) -> list[tuple[str, str]]:
    """Return the plates that the path names most surely, each with the rest of the path."""
    guess = line.guess
    # Bruker's own folders, and the names of worksheets, hold wells and shots but no plate.
    texts = [guess.file]
    if "batch" in guess.cells:
        batch = guess.cells["batch"]
        rest = guess.file.replace(batch, "_", 1)
        return [(plate, rest) for plate in patterns if plate_key(plate) == plate_key(batch)]
    if guess.well:
        above = "/".join((*guess.folders, guess.path.name))
        texts = [above, guess.columns.get("path", "").replace("\\", "/").rpartition("/0_")[0]]
    for text in texts:
        for rank in range(max(map(len, patterns.values()))):
            found = {
                plate: match
                for plate, own in patterns.items()
                if rank < len(own) and (match := own[rank].search(text))
            }
            if found:
                first = min(match.start() for match in found.values())
                longest = max(len(m[0]) for m in found.values() if m.start() == first)
                return [
                    (plate, f"{text[: match.start()]}_{text[match.end() :]}")
                    for plate, match in found.items()
                    # In P1_P2 the plate comes first, and `plate 1 b` is not `plate 1`.
                    if (
                        len(match[0]) == longest
                        if match.start() == first
                        else not well_name(match[0])
                    )
                ]
    return []


def _wells(line: DraftRow, path: str) -> list[str]:
    """Return the wells that the spectrum's own name holds."""
    if line.guess.well:
        return [well for well in [well_name(line.guess.well)] if well]
    if line.guess.basis == NameSource.PATTERN:
        return []
    name = path.rpartition("#" if line.guess.spot else "/")[2]
    return list(dict.fromkeys(filter(None, map(well_name, _WELL.findall(name)))))
