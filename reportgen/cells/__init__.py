"""From text or a workbook to cells: for sheets, keys, lists, maps and peak tables alike."""
