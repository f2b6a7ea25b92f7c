"""Some problems in DeepXDE: what the default solver's accuracy is measured against."""

import os

# DeepXDE chooses its backend when it is first imported.
os.environ["DDE_BACKEND"] = "pytorch"
