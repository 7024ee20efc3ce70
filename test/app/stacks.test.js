// Each of these apps is started for real, with the first run-book that is derived for it.
import { expect, test } from 'vitest';
import { deriveRunbooks } from '../../src/app/derive/derive.ts';
import { suppliedVariables } from '../../src/app/derive/supplied-variables.ts';
import { makeContext } from '../support/context.js';
import { makeRepository, startHead } from '../support/starting.js';

async function start(files) {
  const folder = makeRepository(files);
  const context = makeContext(folder);
  const [{ runbook }] = await deriveRunbooks(folder, context.env);
  Object.assign(context.env, await suppliedVariables(runbook, { folder, home: folder }, context.env));
  return startHead(context, runbook);
}

test('PHP, with rewrite rules, a settings file and a MySQL address in its source', async () => {
  const { get } = await start({
    'public/.htaccess': 'RewriteCond %{REQUEST_FILENAME} !-f\r\nRewriteRule ^(.+)$ index.php?page=$1 [QSA,L]\r\n',
    'public/plain.txt': 'as it is',
    'public/index.php': `<?php require '../config.php';
      $db = new mysqli('localhost', 'root', 'secret', 'garden');
      echo GREETING, ' ', $db->query('SELECT name FROM plants')->fetch_row()[0], ' ', json_encode($_GET);`,
    'config.example.php': "<?php const GREETING = 'Hello';",
    'garden.sql':
      "CREATE DATABASE garden; USE garden; CREATE TABLE plants (name text); INSERT INTO plants VALUES ('fern');",
  });
  expect(await get('/a&b?c=1')).toBe('Hello fern {"page":"a&b","c":"1"}');
  expect(await get('/plain.txt')).toBe('as it is');
});

test('Rails, migrated and seeded', async () => {
  const { get } = await start({
    Gemfile: ['railties', 'activerecord', 'sqlite3', 'puma'].map((name) => `gem '${name}'`).join('\n'),
    'bin/rails':
      "APP_PATH = File.expand_path('../config/application', __dir__)\nrequire 'bundler/setup'\nrequire 'rails/commands'",
    Rakefile: "require_relative 'config/application'\nRails.application.load_tasks",
    'config.ru': "require_relative 'config/environment'\nrun Rails.application",
    'config/application.rb': `require 'rails'
      require 'active_record/railtie'
      require 'action_controller/railtie'
      module Garden
        class Application < Rails::Application
          config.eager_load = false
        end
      end`,
    'config/environment.rb': "require_relative 'application'\nRails.application.initialize!",
    'config/database.yml':
      'default: &default\n  adapter: sqlite3\n  pool: <%= 2 + 3 %>\ndevelopment:\n  <<: *default\n  database: /nowhere/real.sqlite3\n',
    'config/routes.rb': "Rails.application.routes.draw { root to: 'plants#index' }",
    'app/models/plant.rb': 'class Plant < ActiveRecord::Base; end',
    'app/controllers/plants_controller.rb':
      'class PlantsController < ActionController::Base\n  def index; render plain: Plant.first.name; end\nend',
    'db/migrate/1_create_plants.rb':
      'class CreatePlants < ActiveRecord::Migration[6.0]\n  def change; create_table(:plants) { |t| t.string :name }; end\nend',
    'db/seeds.rb': "Plant.create!(name: 'fern')",
  });
  expect(await get()).toBe('fern');
});

test.each([
  ['sqlite', "'ENGINE': 'django.db.backends.sqlite3', 'NAME': '/nowhere/real.sqlite3'"],
  ['postgresql', "'ENGINE': 'django.db.backends.postgresql', 'NAME': 'real', 'HOST': '/nowhere'"],
])('Django on %s, whose settings fix its database and its hosts', async (vendor, database) => {
  const { get } = await start({
    'manage.py': `import os, sys
from django.core.management import execute_from_command_line
if __name__ == '__main__':
    os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'garden.settings')
    execute_from_command_line(sys.argv)`,
    'requirements.txt': 'Django\npsycopg2-binary\n',
    'garden/__init__.py': '',
    'garden/settings.py': `import os
SECRET_KEY = os.environ['SECRET_KEY']
ALLOWED_HOSTS = ['garden.test']
SECURE_SSL_REDIRECT = True
MIDDLEWARE = ['django.middleware.security.SecurityMiddleware', 'django.middleware.common.CommonMiddleware']
INSTALLED_APPS = ['garden']
ROOT_URLCONF = 'garden.urls'
DATABASES = {'default': {${database}}}`,
    'garden/models.py': 'from django.db import models\nclass Plant(models.Model):\n    name = models.TextField()',
    'garden/fixtures/plants.json': [{ model: 'garden.plant', pk: 1, fields: { name: 'fern' } }],
    'garden/urls.py': `from django.db import connection
from django.http import HttpResponse
from django.urls import path
from .models import Plant
urlpatterns = [path('', lambda request: HttpResponse(Plant.objects.get().name + ' in ' + connection.vendor))]`,
  });
  expect(await get()).toBe(`fern in ${vendor}`);
});

test('Flask, which makes its tables only as a script', async () => {
  const { get } = await start({
    'garden.py': `import sqlite3
from flask import Flask
app = Flask(__name__)
def init_db():
    sqlite3.connect('garden.db').executescript("CREATE TABLE plants AS SELECT 'fern' AS name")
@app.route('/')
def home():
    return sqlite3.connect('garden.db').execute('SELECT name FROM plants').fetchone()[0]
if __name__ == '__main__':
    init_db()
    app.run(debug=True)`,
  });
  expect(await get()).toBe('fern');
});

test('Go, whose server is one of several commands', async () => {
  const { get } = await start({
    'go.mod': 'module garden\n\ngo 1.18\n',
    'cmd/export/main.go': 'package main\n\nfunc main() {}\n',
    'cmd/shop/main.go': `package main
      import ("flag"; "net/http")
      func main() {
        address := flag.String("addr", ":80", "where to listen")
        flag.Parse()
        panic(http.ListenAndServe(*address, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Write([]byte("fern")) })))
      }`.replace(/^ +/gm, ''),
  });
  expect(await get()).toBe('fern');
});

test('Hugo, whose links stay on this machine', async () => {
  const { get } = await start({
    'config.toml': 'baseURL = "https://garden.test/shop/"',
    'content/fern.md': '---\ntitle: Fern\n---\n',
    'layouts/index.html': '{{ range .Site.RegularPages }}{{ .Permalink }}{{ end }}',
    'layouts/_default/single.html': '{{ .Title }}',
  });
  expect(await get()).toBe('/fern/');
  expect(await get('/fern/')).toBe('Fern');
});
