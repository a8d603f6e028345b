from random import Random

import numpy as np

from verger.indexer.search.meaning.matrix import Matrix, Meaning, block_of, pack
from verger.indexer.search.meaning.models import unit


def test_each_part_is_found_by_its_vector_after_many_edits_which_reuse_rows():
    random, numbers = Random(1), np.random.default_rng(1)
    matrix, vectors = Matrix(96), {}
    for id in range(3000):
        if len(vectors) == 400:
            matrix.remove(gone := random.choice(list(vectors)))
            del vectors[gone]
        vectors[id] = unit(numbers.normal(size=96).astype(np.float32))
        count = random.randint(1, 5)
        block = block_of(dict.fromkeys(range(count), pack(vectors[id])), [100] * count)
        matrix.add(f"{id}.md", id, block)

    for id, vector in vectors.items():
        assert Meaning(vector, [matrix], {}).nearest(1, None) == [(f"{id}.md", id)]
    assert len(matrix.scales) < 400 * 4 * 2
