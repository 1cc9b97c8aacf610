"""The groups of a study: which cells are labels, what `[groups]` merges, and what is analysed."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from reportgen.cells.words import folded, is_missing, number_in
from reportgen.errors import suggest
from reportgen.findings import Finding, listing
from reportgen.study.group_order import in_order, usual_reference
from reportgen.study.remarks import Remarks
from reportgen.study.settings import Settings
from reportgen.study.study import UNDEFINED, Row

MOST_NUMBERED_GROUPS = 12
"""More numbers than this in the group column look like ages or IDs."""
# Signs, and marks between digits, can be all that tells two groups apart, and so are not idle.
_IDLE_MARKS = re.compile(r"(?<!\d)[.,]|[.,](?!\d)|[\s_;:!?*'\"`´]|(?<=\D)-(?=\w)")
_WITHHELD = {
    *("tbd", "tbc", "tba", "pending", "not done", "not measured", "not recorded", "not tested"),
    *("withheld", "not disclosed", "undisclosed", "blind", "blinded", "masked"),
    *("unlabelled", "unlabeled"),
}


def says_nothing(cell: str) -> bool:
    """Tell whether a cell only says that its value is not known, as NA and `blinded` do."""
    word = folded(cell).strip("()[]<>.?* ")
    return is_missing(word) or word in _WITHHELD


def placeholders(cells: Collection[str], settings: Settings) -> set[str]:
    """Return the cells that name no group."""
    # Beside a group +, a minus is a result.
    real = named_groups(settings) | ({"-", "–"} if "+" in cells else set())
    return {cell for cell in cells if cell and says_nothing(cell) and folded(cell) not in real}


def named_groups(settings: Settings) -> set[str]:
    """Return the groups that the settings name, and so vouch for."""
    names = (*settings.study.groups, settings.study.reference_group or "", *settings.groups)
    return set(map(folded, names)) | set(merged_groups(settings))


def merged_groups(settings: Settings) -> dict[str, str]:
    """Return the new name of each group that `[groups]` takes in, by its folded old name."""
    merges = settings.groups.items()
    return {folded(new): new for new in settings.groups} | {
        folded(old): new for new, olds in merges for old in olds
    }


def merge_problems(settings: Settings, typed: Collection[str]) -> Iterator[str]:
    """`typed` has the groups as the sheet and the key give them."""
    known = {folded(group) for group in typed}
    homes = Counter(word for olds in settings.groups.values() for word in set(map(folded, olds)))
    for new, olds in settings.groups.items():
        where = f"study.toml: [groups] {new}"
        if folded(new) in ("", folded(UNDEFINED)):
            yield f"{where}: a group cannot be named {new!r}. Choose another name."
        for old in olds:
            if folded(old) not in known:
                yield (
                    f"{where} names {old!r}, which is not among the sheet's groups "
                    f"({listing(sorted(typed), 10) or 'none'}).{suggest(old, typed)}"
                )
            elif homes.pop(folded(old), 0) > 1:
                yield f"{where} shares {old!r} with another new group. Keep it in one."


def merge_findings(settings: Settings, groups: Sequence[str]) -> Iterator[Finding]:
    merges = [
        f"the group “{new}” consists of {listing(olds, 12)}"
        for new, olds in settings.groups.items()
        if new in groups and len(olds) > 1
    ]
    if merges:
        yield Finding("groups_merged", f"Groups were merged for this report: {'; '.join(merges)}.")


def choose_groups(
    settings: Settings, rows: list[Row], remarks: Remarks
) -> tuple[tuple[str, ...], str | None]:
    """Return the training groups to analyse, the reference first, and the reference."""
    chosen = settings.study
    present = {row.group for row in rows if row.group and row.set == "train"}
    known = {folded(group): group for group in present}

    def find(setting: str, name: str, among: dict[str, str]) -> str | None:
        if folded(name) not in among:
            new = merged_groups(settings).get(folded(name), name)
            hint = f" [groups] has turned it into {new!r}." if new != name else ""
            remarks.problems.append(
                f"study.toml: [study] {setting} names {name!r}, which is not among the "
                f"training groups to analyse ({listing(sorted(among.values()), 10) or 'none'})."
                f"{hint or suggest(name, among.values())}"
            )
        return among.get(folded(name))

    wanted = {folded(g): g for name in chosen.groups if (g := find("groups", name, known))}
    in_use = {row.group for row in rows if row.set == "train" and not row.exclude}
    # A group that was excluded whole is no longer asked about, unless the settings name it.
    groups = wanted or {word: group for word, group in known.items() if group in in_use}
    remarks.problems += _doubtful_groups(present if wanted else groups.values(), settings)
    if chosen.reference_group:
        reference = find("reference_group", chosen.reference_group, groups)
    else:
        reference = usual_reference(groups.values())
    # The analyst's own order, as from healthy to ill, counts where it names every group.
    listed = [groups[word] for word in map(folded, wanted or settings.groups) if word in groups]
    if len(listed) == len(groups):
        return tuple(sorted(listed, key=lambda group: group != reference)), reference
    return in_order(groups.values(), reference), reference


def _doubtful_groups(groups: Collection[str], settings: Settings) -> Iterator[str]:
    named = named_groups(settings)
    spellings = defaultdict(list)
    for group in sorted(groups):
        letters = _IDLE_MARKS.sub("", folded(group))
        spellings[re.sub(r"(?<=[a-z]{4})s$", "", letters)].append(group)
    for alike in spellings.values():
        vouched = [group for group in alike if folded(group) in named]
        left_out = settings.study.groups and not vouched
        if len(alike) > 1 and vouched != alike and not left_out:
            names = ", ".join(f'"{group}"' for group in alike)
            yield (
                f"Are the groups {listing([*map(repr, alike)])} one group? If so, spell them "
                f'alike, or write "{min(alike, key=len)}" = [{names}] under [groups] in '
                "study.toml. If not, list the groups to analyse under [study], as groups = [...]."
            )
    numbers = [g for g in groups if number_in(g) is not None and folded(g) not in named]
    if len(numbers) > MOST_NUMBERED_GROUPS and not settings.study.groups:
        yield (
            f"The group column holds {len(numbers)} different numbers "
            f"({listing(in_order(numbers, None))}), and each would be a group. If they are "
            "measurements or IDs, name the column of groups under [columns] in study.toml, or join "
            "them under [groups]. If they are groups, list them under [study], as groups = [...]."
        )
