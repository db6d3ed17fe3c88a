"""State spaces and lifecycles as graphs for other tools: .aut, DOT, Mermaid and SVG."""
