# The only pod with the admin accounts. The services wait until it has run.
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  # It tries until it succeeds. A job that ran out of tries would be deleted with its log, and nothing would start.
  backoffLimit: 2147483647
  ttlSecondsAfterFinished: 60 # A job cannot be changed, so it makes way for the next release's.
  template:
    metadata: {labels: {app.kubernetes.io/name: migrate}}
    spec:
      restartPolicy: OnFailure
      containers:
        - name: anp
          args: [migrate]
          resources: {limits: {memory: 256Mi}}
          envFrom:
            - secretRef: {name: anp-admin}
            - secretRef: {name: anp-passwords}
