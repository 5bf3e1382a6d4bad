"""Who met whom: the design matrix of battles by systems and covariates, which is never built."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from evalverdict.stats.numerics import Floats, Ints


class Schedule:
    """A battle's row has 1 for its first system, -1 for its second, and then its covariates.

    Coefficients are the systems' strengths followed by the covariates' effects. `covariates` has one in each row.
    """

    def __init__(self, first: Ints, second: Ints, n_systems: int, covariates: Floats) -> None:
        self.first, self.second, self.n_systems, self.covariates = first, second, n_systems, covariates
        self._pair_of = first * n_systems + second

    def margins(self, coefficients: Floats) -> Floats:
        """The log odds that the first system wins each battle."""
        effects = coefficients[self.n_systems :] @ self.covariates
        return np.asarray(coefficients[self.first] - coefficients[self.second] + effects)

    def by_system(self, of_first: Floats, of_second: Floats) -> Floats:
        """Each system's total of what it gets in the first place and in the second."""
        count = self.n_systems
        return np.asarray(np.bincount(self.first, of_first, count) + np.bincount(self.second, of_second, count), float)

    def totals(self, values: Floats) -> Floats:
        """The sum of the rows, each times its value."""
        return np.concatenate([self.by_system(values, -values), self.covariates @ values])

    def gram(self, weights: Floats) -> Floats:
        """The sum of the rows' outer products, each times its weight."""
        count = self.n_systems
        met = np.bincount(self._pair_of, weights, count * count).reshape(count, count)
        gram = np.empty((count + len(self.covariates),) * 2)
        gram[:count, :count] = np.diag(met.sum(axis=0) + met.sum(axis=1)) - met - met.T
        for row, covariate in enumerate(self.covariates, count):
            gram[row] = gram[:, row] = self.totals(weights * covariate)
        return gram

    def clustered_gram(self, values: Floats, cluster_of: Ints) -> Floats:
        """The sum of the outer products of each cluster's `totals`."""
        systems = self._by_cluster(values, -values, cluster_of)
        further = np.array([np.bincount(cluster_of, values * each) for each in self.covariates])
        further = further.reshape(len(self.covariates), systems.shape[0])
        crossed = systems.T @ further.T
        return np.block([[(systems.T @ systems).toarray(), crossed], [crossed.T, further @ further.T]])

    def clusters_met(self, cluster_of: Ints) -> Ints:
        """How many clusters each system has a battle in."""
        ones = np.ones(len(cluster_of))
        return np.asarray(self._by_cluster(ones, ones, cluster_of).count_nonzero(axis=0))

    def _by_cluster(self, of_first: Floats, of_second: Floats, cluster_of: Ints) -> sparse.csr_array:
        shape = int(cluster_of.max()) + 1, self.n_systems
        first = sparse.csr_array((of_first, (cluster_of, self.first)), shape)
        return first + sparse.csr_array((of_second, (cluster_of, self.second)), shape)

    def groups(self, outcomes: Floats) -> Ints:
        """Numbers the sets of systems in which each has taken points from every other, perhaps through others."""
        count = self.n_systems
        won, lost = (np.bincount(self._pair_of, each, count * count) for each in (outcomes, 1 - outcomes))
        took_points = won.reshape(count, count) + lost.reshape(count, count).T > 0
        return np.asarray(csgraph.connected_components(took_points, connection="strong")[1])
