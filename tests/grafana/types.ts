// The types of @grafana/schema that the dashboards are checked against. It leaves queries to each data source.
import * as grafana from "@grafana/schema";
import * as stat from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import * as table from "@grafana/schema/dist/esm/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen";
import * as series from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";
import * as timeline from "@grafana/schema/dist/esm/raw/composable/statetimeline/panelcfg/x/StateTimelinePanelCfg_types.gen";

interface InfluxQuery extends grafana.DataQuery {
  rawQuery: true;
  query: string;
}
interface PanelQuery extends InfluxQuery {
  resultFormat: "table" | "time_series";
  alias?: string;
}
interface InfluxAnnotation extends InfluxQuery {
  fromAnnotations: true;
  textColumn: string;
  tagsColumn: string;
}
interface Dashboard extends Omit<grafana.Dashboard, "annotations" | "panels"> {
  annotations: { list: grafana.AnnotationQuery<InfluxAnnotation>[] };
  panels: (Omit<grafana.Panel, "targets"> & { targets: PanelQuery[] })[];
}

export interface Parts {
  dashboard: Dashboard;
  field: grafana.FieldConfig;
  "stat options": stat.Options;
  "stat custom": Record<string, never>;
  "table options": table.Options;
  "table custom": Partial<table.FieldConfig>;
  "timeseries options": series.Options;
  "timeseries custom": series.FieldConfig;
  "state-timeline options": timeline.Options;
  "state-timeline custom": timeline.FieldConfig;
}
