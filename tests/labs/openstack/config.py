"""The lab's configuration files."""

PORTS = {"keystone": 21000, "placement": 21001, "glance": 21002, "neutron": 21003, "nova": 21004, "cinder": 21005}
KEYSTONE = f"http://127.0.0.1:{PORTS['keystone']}/v3"
PASSWORD = "lab-password"


def login(user):
    names = {"username": user, "project_name": user, "user_domain_id": "default", "project_domain_id": "default"}
    return {"auth_url": KEYSTONE, "password": PASSWORD, **names}


def database_url(state, name):
    return f"sqlite:///{state}/db/{name}.db?timeout=60"


def service_files(state, shipped):
    """By file name. `shipped` is where pip put the services' own etc folder."""

    def database(name):
        return {"connection": database_url(state, name), "sqlite_synchronous": False}

    admin = {"auth_type": "password", "region_name": "RegionOne", **login("admin")}
    as_service = {"send_service_user_token": True, **admin}
    default = {"transport_url": "fake:/", "use_stderr": True, "host": "lab", "my_ip": "127.0.0.1", "state_path": state}
    token_check = {"www_authenticate_uri": KEYSTONE, "interface": "public", "service_token_roles": "admin"}
    common = {
        "keystone_authtoken": {**admin, **token_check, "service_token_roles_required": True},
        "oslo_concurrency": {"lock_path": f"{state}/lock"},
        "oslo_messaging_notifications": {"driver": "noop"},
    }
    sections = {
        "keystone.conf": {
            "DEFAULT": default,
            "database": database("keystone"),
            "fernet_tokens": {"key_repository": f"{state}/fernet"},
            "fernet_receipts": {"key_repository": f"{state}/fernet"},
            "credential": {"key_repository": f"{state}/credentials"},
            "identity": {"password_hash_rounds": 4},
            "cache": {"enabled": True, "backend": "dogpile.cache.memory"},
        },
        "placement.conf": {"DEFAULT": default, "placement_database": database("placement"), **common},
        "glance-api.conf": {
            "DEFAULT": {**default, "enabled_backends": "file:file", "enabled_import_methods": "[]"},
            "database": database("glance"),
            "glance_store": {"default_backend": "file"},
            "file": {"filesystem_store_datadir": f"{state}/images"},
            "os_glance_staging_store": {"filesystem_store_datadir": f"{state}/tmp/staging"},
            "os_glance_tasks_store": {"filesystem_store_datadir": f"{state}/tmp/tasks"},
            "paste_deploy": {"flavor": "keystone", "config_file": f"{shipped}/glance/glance-api-paste.ini"},
            **common,
        },
        "neutron.conf": {
            "DEFAULT": {
                **default,
                "core_plugin": "ml2",
                "service_plugins": "",
                "api_paste_config": f"{shipped}/neutron/api-paste.ini",
                "dhcp_agent_notification": False,
                "rpc_workers": 0,
                "notify_nova_on_port_status_changes": False,
                "notify_nova_on_port_data_changes": False,
            },
            "database": database("neutron"),
            "ml2": {
                "type_drivers": "local,flat,vxlan",
                "tenant_network_types": "vxlan",
                "project_network_types": "vxlan",
                "mechanism_drivers": "lab",
                "extension_drivers": "port_security",
            },
            "ml2_type_vxlan": {"vni_ranges": "1:1000"},
            "nova": admin,
            "placement": admin,
            **common,
        },
        "nova.conf": {
            "DEFAULT": {
                **default,
                "compute_driver": "fake.FakeDriver",
                "vif_plugging_is_fatal": False,
                "vif_plugging_timeout": 0,
            },
            "api_database": database("nova_api"),
            "database": database("nova_cell1"),
            "vnc": {"enabled": False},
            **dict.fromkeys(("glance", "neutron", "placement"), admin),
            "cinder": {**admin, "catalog_info": "volumev3::internalURL"},  # a test takes the public one away
            "service_user": as_service,
            **common,
        },
        "cinder.conf": {
            "DEFAULT": {
                **default,
                "target_ip_address": "127.0.0.1",
                "api_paste_config": f"{shipped}/cinder/api-paste.ini",
                "resource_query_filters_file": f"{shipped}/cinder/resource_filters.json",
                "enabled_backends": "lab",
                "glance_api_servers": f"http://127.0.0.1:{PORTS['glance']}",
                "scheduler_driver_init_wait_time": 1,
            },
            "lab": {"volume_driver": "lab_storage.Driver", "volume_backend_name": "lab"},
            "database": database("cinder"),
            "coordination": {"backend_url": f"file://{state}/lock"},
            "nova": admin,
            "service_user": as_service,
            **common,
        },
    }
    return {name: "".join(map(_ini_section, file.items())) for name, file in sections.items()}


def _ini_section(section):
    name, options = section
    return f"[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in options.items())
