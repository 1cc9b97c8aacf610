"""Numbered run folders: writing them whole, and finding earlier ones in every trace."""
