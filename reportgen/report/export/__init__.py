"""A finished run as a Word document and as figure files, made from its report.html."""
