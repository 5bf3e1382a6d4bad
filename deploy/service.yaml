apiVersion: v1
kind: Service
metadata:
  name: evalverdict
spec:
  selector:
    app: evalverdict
  ports:
    - name: http
      port: 80
      targetPort: http
