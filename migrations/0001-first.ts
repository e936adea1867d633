import { Migration } from '@mikro-orm/migrations';

export class Migration0001 extends Migration {
  override up(): void {
    this.addSql(`create table "secrets" ("name" text not null, "value" text not null, primary key ("name"));`);
    this.addSql(
      `create table "users" ("id" uuid not null, "created_at" timestamptz not null, "username" text not null, "password_hash" text not null, "role" text not null, "token_version" int not null default 0, primary key ("id"));`,
    );
    this.addSql(`alter table "users" add constraint "users_username_unique" unique ("username");`);
    this.addSql(`alter table "users" add constraint "users_role_check" check ("role" in ('USER', 'ADMIN'));`);
  }
}
