// Package options reads the command line.
package options

import (
	"flag"
	"os"
	"time"
)

type Options struct {
	ClusterName string
	Topic       string
	Retention   time.Duration
	Archive     bool
}

func Parse() *Options {
	o := &Options{}
	flag.StringVar(&o.ClusterName, "cluster-name", os.Getenv("CLUSTER_NAME"), "The EKS cluster that owns the snapshots.")
	flag.StringVar(&o.Topic, "notify-topic", os.Getenv("NOTIFY_TOPIC"), "The ARN of an SNS topic to tell of each snapshot.")
	flag.DurationVar(&o.Retention, "retention", 30*24*time.Hour, "The age at which a snapshot expires.")
	flag.BoolVar(&o.Archive, "archive", false, "Move expired snapshots to the archive tier instead of deleting them.")
	flag.Parse()
	return o
}
