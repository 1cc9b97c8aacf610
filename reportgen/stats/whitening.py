"""Evening out the principal components, so that one large source of noise hides nothing."""

import numpy as np

from reportgen.arrays import Floats


def ridge_whitening(x: Floats) -> Floats:
    """Return the matrix that takes centred columns to their principal components, evened out.

    Each is divided by the root of its variance plus the mean variance. That ridge keeps the
    smallest ones, which are mostly chance, from being blown up.
    """
    wide = x.shape[1] > len(x)
    variances, axes = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    kept = variances > 1e-9
    variances, axes = variances[kept], axes[:, kept]
    if wide:
        axes = x.T @ axes / np.sqrt(variances)
    return np.asarray(axes / np.sqrt(variances + variances.sum() / max(len(variances), 1)))
