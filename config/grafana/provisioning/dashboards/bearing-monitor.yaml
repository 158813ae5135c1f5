# For Grafana's provisioning/dashboards/.
apiVersion: 1

providers:
  - name: bearing-monitor
    folder: Bearings
    type: file
    options:
      path: /etc/grafana/bearing-monitor  # holds the three .json files
