"""Discrete Bayesian networks, as both the step network and the summary network use them."""

import warnings

# pgmpy imports its own deprecated modules.
warnings.filterwarnings("ignore", category=FutureWarning, module="pgmpy")
