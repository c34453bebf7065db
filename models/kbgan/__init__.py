"""KB-GAN: Gu et al., "Scene Graph Generation with External Knowledge and Image Reconstruction" (CVPR 2019).

Equation numbers are the paper's.
Shapes use N objects, S subgraphs, P pairs, L labels, K facts and D channels.
"""
