"""From text to syntax trees. CUDA's additions, which the grammar does not know, are found first and masked."""
