"""Trees as boxes, and boxes as SVG. It lies below `Example` and `Tree`, which notebooks draw."""
