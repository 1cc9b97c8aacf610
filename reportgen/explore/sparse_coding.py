"""The two steps that make the sparse graph."""

import numpy as np
from scipy.optimize import linprog
from sklearn.decomposition import KernelPCA

from reportgen.arrays import Floats
from reportgen.stats.multivariate import unit_rows


def kernel_components(x: Floats, n_components: int) -> Floats:
    """Return unit-length scores of kernel PCA with (x·y + 1)², on rows scaled to unit length."""
    pca = KernelPCA(n_components, kernel="poly", degree=2, gamma=1, coef0=1, eigen_solver="dense")
    return unit_rows(pca.fit_transform(unit_rows(x)))


def sparse_codes(x: Floats) -> Floats:
    """Return W, whose row i minimises ‖a‖₁ + ‖e‖₁ in x_i = Σ a_j x_j + e, over j ≠ i."""
    n = len(x)
    atoms = np.hstack([x.T, np.eye(x.shape[1])])
    codes = np.zeros((n, n))
    for i in range(n):
        others = np.delete(atoms, i, axis=1)
        both_signs = np.hstack([others, -others])
        solution = linprog(
            np.ones(both_signs.shape[1]), A_eq=both_signs, b_eq=x[i], options={"presolve": False}
        )
        positive, negative = solution.x.reshape(2, -1)
        codes[i] = np.insert((positive - negative)[: n - 1], i, 0)
    return codes
