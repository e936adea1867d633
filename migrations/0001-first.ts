import { Migration } from '@mikro-orm/migrations';

export class Migration0001 extends Migration {
  override up(): void {
    this.addSql(
      `create table "definitions" ("id" uuid not null, "created_at" timestamptz not null, "updated_at" timestamptz not null, "noun" text not null, "text" text not null, "priority" int not null, "imported" boolean not null, "type" text not null, "active" boolean not null, "column_keys" text[] not null, primary key ("id"));`,
    );
    this.addSql(`create index "definitions_noun_priority_index" on "definitions" ("noun", "priority");`);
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
      `alter table "definitions" add constraint "definitions_noun_check" check ("noun" in ('rule', 'check'));`,
    );
    this.addSql(
      `alter table "recipe_members" add constraint "recipe_members_recipe_id_foreign" foreign key ("recipe_id") references "recipes" ("id") on update cascade on delete cascade;`,
    );
    this.addSql(
      `alter table "recipe_members" add constraint "recipe_members_definition_id_foreign" foreign key ("definition_id") references "definitions" ("id") on update cascade on delete cascade;`,
    );
    this.addSql(`alter table "users" add constraint "users_role_check" check ("role" in ('USER', 'ADMIN'));`);
  }
}
