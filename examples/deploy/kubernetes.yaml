apiVersion: apps/v1
kind: Deployment
metadata:
  name: treegame
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: { app: treegame }
  template:
    metadata:
      labels: { app: treegame }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
        prometheus.io/path: /metrics
    spec:
      # --drain-delay, --drain-timeout and 5 seconds to spare.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      volumes:
        # kubectl create secret tls treegame-tls --cert=cert.pem --key=key.pem
        - { name: tls, secret: { secretName: treegame-tls } }
      containers:
        - name: treegame
          image: treegame:0.1.0
          args:
            - serve
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            - --drain-delay=5s
            - --drain-timeout=20s
            # A Service balances connections, not calls. This gives new replicas their share.
            - --max-connection-age=5m
            # Half of the memory limit.
            - --memory-budget=2GiB
          volumeMounts:
            - { name: tls, mountPath: /tls, readOnly: true }
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: admin, containerPort: 9090 }
          # The kubelet's probes cannot use TLS, and the admin port never does.
          readinessProbe:
            grpc: { port: 9090, service: treegame.v1.TreeGameService }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            grpc: { port: 9090 }
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: { cpu: "1", memory: 4Gi }
            # No CPU limit: a search that used it up would stall small calls, whatever their priority.
            limits: { memory: 4Gi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
---
apiVersion: v1
kind: Service
metadata:
  name: treegame
spec:
  selector: { app: treegame }
  ports:
    - { name: grpc, port: 50051, targetPort: grpc, appProtocol: https }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: treegame
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: treegame }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
