apiVersion: v2
name: snapshotter
description: Takes EBS snapshots on a schedule, and prunes the old ones.
version: 0.1.0
