"""From reads, depths or ratios to a probe table: count-reads, normalize and the panel of normals."""
