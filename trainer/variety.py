"""How far to distrust held-out scores because the good mail comes from few sources.

From one source, a model learns that all else is spam. No held-out score shows that, since each
message has close kin in training. Good mail of another kind then scores as high as spam does.
"""

import numpy as np

from hamkeep.trainer.dataset import Dataset
from hamkeep.trainer.keys import Flags

# The share of sources that send a common kind of good mail. A smaller one costs ordinary small
# mailboxes their recall. `bench.accuracy narrow` measures the gain.
_COMMON_KIND = 1 / 3
_NEARLY_ALL = 0.9


def narrowness(dataset: Dataset, ham: Flags, spam: Flags) -> float:
    """The chance that the sources after the first have all missed a common kind of good mail."""
    domains = set(dataset.sender_domain[ham & ~dataset.is_list_mail])
    # Behind a web form, or a forwarder that rewrites From, the sender says nothing of the source.
    if np.mean([domain in domains for domain in dataset.sender_domain[spam]]) >= _NEARLY_ALL:
        return 0
    # Lists look alike, whoever writes to them, so together they are one source.
    sources = len(domains) + bool(np.any(ham & dataset.is_list_mail))
    return (1 - _COMMON_KIND) ** max(sources - 1, 0)
