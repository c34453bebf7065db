"""Objects and subgraphs refine each other (equations 2 and 3), with the attention of Factorizable Net."""

from torch import Tensor, nn

from kgctl.models.kbgan.attention import masked_softmax


class InterRefinement(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()

        def mapping(outputs: int) -> nn.Module:
            return nn.Sequential(nn.ReLU(), nn.Linear(width, outputs))

        keys = width // 4
        self.scale = keys**-0.5
        self.object_query, self.subgraph_key, self.to_object = mapping(keys), mapping(keys), mapping(width)
        self.cell_query, self.object_key, self.to_subgraph = mapping(keys), mapping(keys), mapping(width)

    def forward(self, objects: Tensor, maps: Tensor, members: Tensor) -> tuple[Tensor, Tensor]:
        """Objects (N, D) and maps (S, cells, D), each refined by the other. `members` is (S, N)."""
        pooled = maps.mean(1)
        affinity = self.object_query(objects) @ self.subgraph_key(pooled).T
        from_subgraphs = masked_softmax(affinity * self.scale, members.T) @ pooled
        # Each cell of a map attends on its own, so it can pick the objects that lie there.
        affinity = self.cell_query(maps) @ self.object_key(objects).T
        from_objects = masked_softmax(affinity * self.scale, members[:, None]) @ objects
        return objects + self.to_object(from_subgraphs), maps + self.to_subgraph(from_objects)
