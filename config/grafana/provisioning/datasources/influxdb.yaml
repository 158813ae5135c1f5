# For Grafana's provisioning/datasources/. The three variables come from Grafana's environment.
apiVersion: 1

datasources:
  - name: Bearings
    uid: bearing-influxdb         # the dashboards ask for this
    type: influxdb
    access: proxy
    url: $INFLUX_URL
    jsonData:
      version: InfluxQL
      dbName: $INFLUX_BUCKET      # the bucket of 2.x; the database of 1.x and 3.x
      httpMode: POST
      timeInterval: 10s
      httpHeaderName1: Authorization
    secureJsonData:
      httpHeaderValue1: Token $INFLUX_TOKEN

# For InfluxDB 1.x, remove httpHeaderName1 and httpHeaderValue1. If it asks for a login, add `user` beside `url`,
# and `password: $INFLUX_PASSWORD` under secureJsonData.
