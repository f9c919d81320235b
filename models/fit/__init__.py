"""Learning. Scoring never imports this package, and so never waits for pgmpy or torch."""

import warnings

# pgmpy imports its own deprecated modules.
warnings.filterwarnings("ignore", category=FutureWarning, module="pgmpy")
