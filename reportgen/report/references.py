"""The papers that the methods cite."""

from dataclasses import dataclass, field

_REFERENCES = {
    "snip": "Ryan CG, Clayton E, Griffin WL, Sie SH, Cousens DR. SNIP, a statistics-sensitive "
    "background treatment for the quantitative analysis of PIXE spectra in geoscience "
    "applications. Nucl Instrum Methods Phys Res B 1988;34:396–402.",
    "cliques": "Gentleman R, Vandal AC. Computational algorithms for censored-data problems using "
    "intersection graphs. J Comput Graph Stat 2001;10:403–421.",
    "fdr": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. J R Stat Soc B 1995;57:289–300.",
    "asinh": "Huber W, von Heydebreck A, Sültmann H, Poustka A, Vingron M. Variance stabilization "
    "applied to microarray data calibration and to the quantification of differential expression. "
    "Bioinformatics 2002;18 Suppl 1:S96–S104.",
    "lda": "Ledoit O, Wolf M. A well-conditioned estimator for large-dimensional covariance "
    "matrices. J Multivar Anal 2004;88:365–411.",
    "kernel_knn": "Hechenbichler K, Schliep K. Weighted k-nearest-neighbor techniques and ordinal "
    "classification. Discussion Paper 399, SFB 386, Ludwig-Maximilians-Universität München, 2004.",
    "nested": "Varma S, Simon R. Bias in error estimation when using cross-validation for model "
    "selection. BMC Bioinformatics 2006;7:91.",
    "permutation": "Winkler AM, Ridgway GR, Webster MA, Smith SM, Nichols TE. Permutation "
    "inference for the general linear model. NeuroImage 2014;92:381–397.",
    "overlap": "Li F, Morgan KL, Zaslavsky AM. Balancing covariates via propensity score "
    "weighting. J Am Stat Assoc 2018;113:390–400.",
    "holm": "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat "
    "1979;6:65–70.",
    "pqn": "Dieterle F, Ross A, Schlotterbeck G, Senn H. Probabilistic quotient normalization as "
    "robust method to account for dilution of complex biological mixtures. Application in 1H NMR "
    "metabonomics. Anal Chem 2006;78:4281–4290.",
    "confounding": "Baggerly KA, Morris JS, Coombes KR. Reproducibility of SELDI-TOF protein "
    "patterns in serum: comparing datasets from different experiments. Bioinformatics "
    "2004;20:777–785.",
    "exact": "Clopper CJ, Pearson ES. The use of confidence or fiducial limits illustrated in the "
    "case of the binomial. Biometrika 1934;26:404–413.",
    "stability": "Hennig C. Cluster-wise assessment of cluster stability. Comput Stat Data Anal "
    "2007;52:258–271.",
    "llgc": "Zhou D, Bousquet O, Lal TN, Weston J, Schölkopf B. Learning with local and global "
    "consistency. Adv Neural Inf Process Syst 2004;16:321–328.",
    "sparse_graph": "Yan S, Wang H. Semi-supervised learning by sparse representation. Proc SIAM "
    "Int Conf Data Mining 2009. doi:10.1137/1.9781611972795.68.",
}


@dataclass
class Citations:
    """Numbers the references in the order that the text cites them."""

    cited: list[str] = field(default_factory=list)

    def __call__(self, key: str) -> str:
        if key not in _REFERENCES:
            return ""
        if _REFERENCES[key] not in self.cited:
            self.cited.append(_REFERENCES[key])
        return f"\u00a0[{self.cited.index(_REFERENCES[key]) + 1}]"
