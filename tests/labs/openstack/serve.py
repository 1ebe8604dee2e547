"""Runs one OpenStack service, with its workers, in this process: serve.py SERVICE PORT. For the lab's own Python."""

import gc
import importlib
import os
import sys


def patch_for_threads(name):
    if name == "cinder":
        sys.argv += ["--config-file", os.path.join(os.environ["OS_NOVA_CONFIG_DIR"], "cinder.conf")]
        importlib.import_module("cinder.monkey_patch").patch()
    elif name == "nova":
        importlib.import_module("nova.monkey_patch").patch(backend="threading")


def tune_sqlite():
    import sqlalchemy

    @sqlalchemy.event.listens_for(sqlalchemy.engine.Engine, "before_cursor_execute", retval=True)
    def lock_at_once(connection, cursor, statement, parameters, context, many):
        # A transaction that starts by reading fails, and does not wait, when it meets another writer.
        return "BEGIN IMMEDIATE" if statement == "BEGIN" else statement, parameters

    create_engine = sqlalchemy.create_engine

    def pooled(url, **options):
        # oslo.db would open the file, and parse its schema, for each transaction.
        if options.get("poolclass") is sqlalchemy.pool.NullPool:
            options |= {"poolclass": sqlalchemy.pool.QueuePool, "pool_size": 20, "max_overflow": -1}
        return create_engine(url, **options, query_cache_size=5000)  # these services outgrow the usual 500

    sqlalchemy.create_engine = pooled


def start_nova_workers():
    from nova import context, service
    from nova.compute import manager, rpcapi
    from nova.objects import host_mapping

    # The fake hypervisor keeps no list of tagged devices, and Nova would fail to take a detached one off it.
    manager.ComputeManager._delete_disk_metadata = lambda *_: None
    service.Service.create(binary="nova-conductor", topic="conductor").start()
    for host in ("compute1", "compute2", "compute3"):
        service.Service.create(
            host=host, binary="nova-compute", topic=rpcapi.RPC_TOPIC, topic_alt=rpcapi.RPC_TOPIC_ALT
        ).start()
    host_mapping.discover_hosts(context.get_admin_context())
    service.Service.create(binary="nova-scheduler", topic="scheduler").start()


def start_cinder_workers():
    from cinder import service
    from oslo_config import cfg

    cfg.CONF.register_opt(cfg.StrOpt("backend_host"), group="lab")
    # In one process, all heartbeats count for the service that started last.
    cfg.CONF.set_override("service_down_time", 24 * 3600)
    service.Service.create(binary="cinder-scheduler").start()
    service.Service.create(host="lab@lab", service_name="lab", binary="cinder-volume", coordination=True).start()
    importlib.import_module("lab_backup")  # for its options
    cfg.CONF.set_override("backup_driver", "cinder.backup.drivers.posix.PosixBackupDriver")
    service.Service.create(binary="cinder-backup", manager="lab_backup.Manager", service_name="backup").start()


def with_soft_delete_switch(application):
    """Nova deletes softly while the file of `switches.soft_delete` exists."""
    from oslo_config import cfg

    switch = os.path.join(os.environ["OS_NOVA_CONFIG_DIR"], "soft-delete")

    def switched(environment, start_response):
        if environment["REQUEST_METHOD"] == "DELETE":
            cfg.CONF.set_override("reclaim_instance_interval", 3600 if os.path.exists(switch) else 0)
        return application(environment, start_response)

    return switched


def main():
    name, port = sys.argv[1:]
    del sys.argv[1:]
    gc.set_threshold(200_000)  # trades memory for time
    patch_for_threads(name)
    tune_sqlite()
    application = importlib.import_module(
        "nova.wsgi.osapi_compute" if name == "nova" else f"{name}.wsgi.api"
    ).application
    if name == "nova":
        start_nova_workers()
        application = with_soft_delete_switch(application)
    elif name == "cinder":
        start_cinder_workers()
    server = importlib.import_module("cheroot.wsgi").Server
    server(("127.0.0.1", int(port)), application, numthreads=16, request_queue_size=128).start()


if __name__ == "__main__":
    main()
