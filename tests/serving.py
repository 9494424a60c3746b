from tests.app.dashboard.served import Service
