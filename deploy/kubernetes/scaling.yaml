# KEDA reads each queue's depth with that service's own broker account. `usernameFromEnv` needs KEDA 2.16 or later.
# One replica always runs, since it also relays the outbox and answers `anp dlq`.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: parser}
spec:
  scaleTargetRef: {name: parser}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: rabbitmq
      metadata:
        host: amqp://BROKER_ADDRESS
        usernameFromEnv: BROKER_USER
        passwordFromEnv: PASSWORD
        protocol: amqp
        queueName: anp.parser
        mode: QueueLength
        value: "4"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: geocoder}
spec:
  scaleTargetRef: {name: geocoder}
  minReplicaCount: 1
  maxReplicaCount: 6
  triggers:
    - type: rabbitmq
      metadata:
        host: amqp://BROKER_ADDRESS
        usernameFromEnv: BROKER_USER
        passwordFromEnv: PASSWORD
        protocol: amqp
        queueName: anp.geocoder
        mode: QueueLength
        value: "4"
