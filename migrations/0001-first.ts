import { Migration } from '@mikro-orm/migrations';

export class Migration0001 extends Migration {
  override up(): void {
    this.addSql(
      `create table "datasets" ("id" uuid not null, "created_at" timestamptz not null, "name" text not null, "version_count" int not null, "updated_at" timestamptz not null, primary key ("id"));`,
    );
    this.addSql(`alter table "datasets" add constraint "datasets_name_unique" unique ("name");`);
    this.addSql(`create index "datasets_updated_at_id_index" on "datasets" ("updated_at", "id");`);
    this.addSql(
      `create table "definitions" ("id" uuid not null, "created_at" timestamptz not null, "updated_at" timestamptz not null, "noun" text not null, "text" text not null, "priority" int not null, "imported" boolean not null, "type" text not null, "active" boolean not null, "column_keys" text[] not null, primary key ("id"));`,
    );
    this.addSql(`create index "definitions_noun_priority_index" on "definitions" ("noun", "priority");`);
    this.addSql(
      `create table "events" ("id" bigserial primary key, "created_at" timestamptz not null, "kind" text not null, "subject" uuid not null, "name" text not null, "username" text null);`,
    );
    this.addSql(
      `create table "job_tallies" ("hour" timestamptz not null, "worker" text not null, "completed_jobs" int not null, "failed_jobs" int not null, "clean_rows" bigint not null, "rejected_rows" bigint not null, "duration_ms" bigint not null, primary key ("hour", "worker"));`,
    );
    this.addSql(
      `create table "recipes" ("id" uuid not null, "created_at" timestamptz not null, "updated_at" timestamptz not null, "name" text not null, "active" boolean not null, "text" text not null, primary key ("id"));`,
    );
    this.addSql(`alter table "recipes" add constraint "recipes_name_unique" unique ("name");`);
    this.addSql(
      `create table "recipe_members" ("recipe_id" uuid not null, "definition_id" uuid not null, "position" int not null, primary key ("recipe_id", "definition_id"));`,
    );
    this.addSql(`create index "recipe_members_definition_id_index" on "recipe_members" ("definition_id");`);
    this.addSql(`create table "secrets" ("name" text not null, "value" text not null, primary key ("name"));`);
    this.addSql(
      `create table "users" ("id" uuid not null, "created_at" timestamptz not null, "username" text not null, "password_hash" text not null, "role" text not null, "token_version" int not null default 0, primary key ("id"));`,
    );
    this.addSql(`alter table "users" add constraint "users_username_unique" unique ("username");`);
    this.addSql(
      `create table "versions" ("id" uuid not null, "created_at" timestamptz not null, "dataset_id" uuid not null, "number" int not null, "created_by" text not null, "filename" text null, "sent_file" uuid not null, "sent_bytes" bigint not null, "read_options" text not null, "read" text not null, "row_count" bigint not null, "shape" text not null, "parts" text not null, "profile" text null, primary key ("id"));`,
    );
    this.addSql(
      `alter table "versions" add constraint "versions_dataset_id_number_unique" unique ("dataset_id", "number");`,
    );
    this.addSql(
      `create table "jobs" ("id" uuid not null, "created_at" timestamptz not null, "dataset_id" uuid not null, "version_id" uuid not null, "recipe_id" uuid null, "recipe_name" text null, "frozen_recipe" text not null, "submitted_by" text not null, "trace_id" text not null, "status" text not null, "progress" smallint not null default 0, "updated_at" timestamptz not null, "started_at" timestamptz null, "finished_at" timestamptz null, "error_code" text null, "error_message" text null, "ticket" uuid not null, "attempt" int null, "plan_digest" text null, "result" text null, primary key ("id"));`,
    );
    this.addSql(`create index "jobs_version_id_index" on "jobs" ("version_id");`);
    this.addSql(`create index "jobs_recipe_id_index" on "jobs" ("recipe_id");`);
    this.addSql(`create index "jobs_updated_at_index" on "jobs" ("updated_at");`);
    this.addSql(`create index "jobs_created_at_id_index" on "jobs" ("created_at", "id");`);
    this.addSql(`create index "jobs_status_created_at_id_index" on "jobs" ("status", "created_at", "id");`);
    this.addSql(`create index "jobs_dataset_id_created_at_id_index" on "jobs" ("dataset_id", "created_at", "id");`);
    this.addSql(
      `create table "files" ("id" uuid not null, "created_at" timestamptz not null, "version_id" uuid null, "job_id" uuid null, "place" int null, "size" bigint not null, primary key ("id"));`,
    );
    this.addSql(`create index "files_version_id_index" on "files" ("version_id");`);
    this.addSql(`alter table "files" add constraint "files_job_id_place_unique" unique ("job_id", "place");`);
    this.addSql(
      `create table "file_chunks" ("file_id" uuid not null, "place" int not null, "bytes" bytea not null, primary key ("file_id", "place"));`,
    );
    this.addSql(
      `create table "reports" ("id" uuid not null, "created_at" timestamptz not null, "job_id" uuid not null, "dataset_id" uuid not null, "status" text not null, "score" smallint not null, "row_count" bigint not null, "clean_rows" bigint not null, "rejected_rows" bigint not null, "duplicate_rows" bigint not null, "passed_checks" int not null, "failed_checks" int not null, "body" text not null, primary key ("id"));`,
    );
    this.addSql(`alter table "reports" add constraint "reports_job_id_unique" unique ("job_id");`);
    this.addSql(`create index "reports_created_at_id_index" on "reports" ("created_at", "id");`);
    this.addSql(
      `create index "reports_dataset_id_created_at_id_index" on "reports" ("dataset_id", "created_at", "id");`,
    );
    this.addSql(`create table "quality_alerts" ("id" bigserial primary key, "report_id" uuid not null);`);
    this.addSql(`create index "quality_alerts_report_id_index" on "quality_alerts" ("report_id");`);
    this.addSql(
      `alter table "definitions" add constraint "definitions_noun_check" check ("noun" in ('rule', 'check'));`,
    );
    this.addSql(
      `alter table "recipe_members" add constraint "recipe_members_recipe_id_foreign" foreign key ("recipe_id") references "recipes" ("id") on update cascade on delete cascade;`,
    );
    this.addSql(
      `alter table "recipe_members" add constraint "recipe_members_definition_id_foreign" foreign key ("definition_id") references "definitions" ("id") on update cascade on delete cascade;`,
    );
    this.addSql(`alter table "users" add constraint "users_role_check" check ("role" in ('USER', 'ADMIN'));`);
    this.addSql(
      `alter table "versions" add constraint "versions_dataset_id_foreign" foreign key ("dataset_id") references "datasets" ("id") on delete cascade;`,
    );
    this.addSql(
      `alter table "jobs" add constraint "jobs_dataset_id_foreign" foreign key ("dataset_id") references "datasets" ("id") on delete cascade;`,
    );
    this.addSql(
      `alter table "jobs" add constraint "jobs_version_id_foreign" foreign key ("version_id") references "versions" ("id") on delete cascade;`,
    );
    this.addSql(
      `alter table "jobs" add constraint "jobs_recipe_id_foreign" foreign key ("recipe_id") references "recipes" ("id") on delete set null;`,
    );
    this.addSql(
      `alter table "jobs" add constraint "jobs_status_check" check ("status" in ('QUEUED', 'PROCESSING', 'COMPLETED', 'BLOCKED', 'FAILED', 'CANCELLED'));`,
    );
    this.addSql(
      `alter table "files" add constraint "files_version_id_foreign" foreign key ("version_id") references "versions" ("id") on delete cascade;`,
    );
    this.addSql(
      `alter table "files" add constraint "files_job_id_foreign" foreign key ("job_id") references "jobs" ("id") on delete cascade;`,
    );
    this.addSql(
      `alter table "file_chunks" add constraint "file_chunks_file_id_foreign" foreign key ("file_id") references "files" ("id") on delete cascade;`,
    );
    this.addSql(
      `alter table "reports" add constraint "reports_job_id_foreign" foreign key ("job_id") references "jobs" ("id") on delete cascade;`,
    );
    this.addSql(
      `alter table "reports" add constraint "reports_dataset_id_foreign" foreign key ("dataset_id") references "datasets" ("id") on delete cascade;`,
    );
    this.addSql(
      `alter table "reports" add constraint "reports_status_check" check ("status" in ('PASS', 'WARN', 'FAIL'));`,
    );
    this.addSql(
      `alter table "quality_alerts" add constraint "quality_alerts_report_id_foreign" foreign key ("report_id") references "reports" ("id") on delete cascade;`,
    );
  }
}
