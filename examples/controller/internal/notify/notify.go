// Package notify announces snapshots.
package notify

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sns"
)

type Notifier interface {
	Notify(ctx context.Context, message string) error
}

func New(cfg aws.Config, topic string) Notifier {
	if topic == "" {
		return silent{}
	}
	return &publisher{client: sns.NewFromConfig(cfg), arn: topic}
}

type silent struct{}

func (silent) Notify(context.Context, string) error { return nil }

type publisher struct {
	client *sns.Client
	arn    string
}

func (p *publisher) Notify(ctx context.Context, message string) error {
	_, err := p.client.Publish(ctx, &sns.PublishInput{TopicArn: &p.arn, Message: &message})
	return err
}
