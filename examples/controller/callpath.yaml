name: snapshotter
chart: [chart]
crds: [chart/crds]
