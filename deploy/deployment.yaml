apiVersion: apps/v1
kind: Deployment
metadata:
  name: evalverdict
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels:
      app: evalverdict
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app: evalverdict
    spec:
      automountServiceAccountToken: false
      # A Service named evalverdict would otherwise put EVALVERDICT_* variables of its own among the settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: evalverdict
          # Build it from the Dockerfile, and put your registry's name here.
          image: evalverdict:5.1.0
          ports:
            - name: http
              containerPort: 8000
          env:
            - name: EVALVERDICT_SHUTDOWN_DELAY_SECONDS
              value: "10"
            # The pod does not start without this secret. Remove the entry to serve without keys.
            - name: EVALVERDICT_API_KEYS
              valueFrom:
                secretKeyRef:
                  name: evalverdict
                  key: api-keys
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 45
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          resources:
            requests: {cpu: "1", memory: 2Gi}
            # 1.5 GiB for each of the two pool processes and the quick one, and 1 GiB for the server.
            limits: {cpu: "3", memory: 5632Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: spool, mountPath: /tmp}
      volumes:
        - name: spool
          emptyDir:
            sizeLimit: 4Gi
